"""BibTeX for the software, and for the methods behind a model."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from wordstitch.version import VERSION, YEAR


class _Work(NamedTuple):
    kind: str
    author: str
    year: int
    title: str
    source: str
    volume: int | None = None
    pages: str | None = None

    def bibtex(self, key: str) -> str:
        place = {"article": "journal", "inproceedings": "booktitle"}.get(self.kind, "note")
        fields = {"author": self.author, "title": f"{{{self.title}}}", place: self.source}
        fields |= {name: str(getattr(self, name) or "") for name in ("volume", "pages", "year")}
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@{self.kind}{{{key},\n{lines}}}\n"


_WORKS = {
    "stratos2015": _Work(
        "inproceedings",
        "Stratos, Karl and Collins, Michael and Hsu, Daniel",
        2015,
        "Model-based Word Embeddings from Decompositions of Count Matrices",
        "Proceedings of ACL-IJCNLP",
    ),
    "levy2015": _Work(
        "article",
        "Levy, Omer and Goldberg, Yoav and Dagan, Ido",
        2015,
        "Improving Distributional Similarity with Lessons Learned from Word Embeddings",
        "Transactions of the Association for Computational Linguistics",
        3,
        "211--225",
    ),
    "dhillon2015": _Work(
        "article",
        "Dhillon, Paramveer S. and Foster, Dean P. and Ungar, Lyle H.",
        2015,
        "Eigenwords: Spectral Word Embeddings",
        "Journal of Machine Learning Research",
        16,
        "3035--3078",
    ),
    "deerwester1990": _Work(
        "article",
        "Deerwester, Scott and Dumais, Susan T. and Furnas, George W. and Landauer, Thomas K. "
        "and Harshman, Richard",
        1990,
        "Indexing by Latent Semantic Analysis",
        "Journal of the American Society for Information Science",
        41,
        "391--407",
    ),
    "vepstas2018": _Work(
        "unpublished",
        r"Vep{\v{s}}tas, Linas",
        2018,
        "Stitching Together Vector Spaces",
        "Draft of 17 June 2018",
    ),
    "klein2004": _Work(
        "inproceedings",
        "Klein, Dan and Manning, Christopher D.",
        2004,
        "Corpus-Based Induction of Syntactic Structure: Models of Dependency and Constituency",
        "Proceedings of ACL",
    ),
    "rychly2008": _Work(
        "inproceedings",
        r"Rychl{\'y}, Pavel",
        2008,
        "A Lexicographer-Friendly Association Score",
        "Proceedings of Recent Advances in Slavonic Natural Language Processing",
    ),
    "arora2017": _Work(
        "inproceedings",
        "Arora, Sanjeev and Liang, Yingyu and Ma, Tengyu",
        2017,
        "A Simple but Tough-to-Beat Baseline for Sentence Embeddings",
        "International Conference on Learning Representations",
    ),
    "khodak2018": _Work(
        "inproceedings",
        "Khodak, Mikhail and Saunshi, Nikunj and Liang, Yingyu and Ma, Tengyu and "
        "Stewart, Brandon and Arora, Sanjeev",
        2018,
        "A La Carte Embedding: Cheap but Effective Induction of Semantic Feature Vectors",
        "Proceedings of ACL",
    ),
    "besag1991": _Work(
        "article",
        "Besag, Julian and Clifford, Peter",
        1991,
        "Sequential Monte Carlo p-values",
        "Biometrika",
        78,
        "301--304",
    ),
    "skovgaard1987": _Work(
        "article",
        "Skovgaard, Ib M.",
        1987,
        "Saddlepoint Expansions for Conditional Distributions",
        "Journal of Applied Probability",
        24,
        "875--887",
    ),
    "benjamini1995": _Work(
        "article",
        "Benjamini, Yoav and Hochberg, Yosef",
        1995,
        "Controlling the False Discovery Rate: A Practical and Powerful Approach to Multiple "
        "Testing",
        "Journal of the Royal Statistical Society, Series B",
        57,
        "289--300",
    ),
    "genovese2006": _Work(
        "article",
        "Genovese, Christopher R. and Roeder, Kathryn and Wasserman, Larry",
        2006,
        "False Discovery Control with p-Value Weighting",
        "Biometrika",
        93,
        "509--524",
    ),
}
_OF_METHODS = {"blend": "stratos2015", "ppmi": "levy2015", "lsa": "deerwester1990"}
_OF_PARTS = {
    "grammar": {"vepstas2018": "Word classes and disjuncts", "klein2004": "Links"},
    "slots": {"rychly2008": "If you report sketches: their score"},
    "corpus": {
        "arora2017": "If you report senses or changes: the vector of a use",
        "khodak2018": "If you report senses, or the neighbours of a phrase",
        "besag1991": "If you report changes: the permutation test",
        "skovgaard1987": "If you report keywords or changes of frequency: their test",
        "benjamini1995": "If you report q-values",
        "genovese2006": "If you report q-values: their weighting by frequency",
    },
}


def identify_release(manifest: Mapping[str, Any]) -> str:
    """Return the version that learned a model.

    Two releases wrote `0.1.0`, so their formats decide which commit is appended to it. Only the
    later one wrote lessons, a part of version 2, or the sense method among the vectors' facts.
    """
    version, parts = manifest["wordstitch"], manifest["parts"]
    if version != "0.1.0":
        return version
    is_later = "lessons" in parts or any(
        part["version"] > 1 or "senses" in part["facts"] for part in parts.values()
    )
    return f"{version}+{'f7311aa' if is_later else '0a1db14'}"


def bibliography(info: Mapping[str, Any]) -> str:
    """From a model's `info`. A comment above each entry says what it is for."""
    note = f"Software, version {VERSION}"
    if info["wordstitch"] != VERSION:
        note += f"; model learned with {info['wordstitch']}"
    if "fingerprint" in info:
        note += f". Corpus fingerprint {info['fingerprint'][:16]}"
    title = "wordstitch: learn a language from your own corpus"
    software = _Work("misc", "{The wordstitch contributors}", YEAR, title, note)
    method = info["vectors"]["options"]["method"]
    uses = {_OF_METHODS.get(method, "dhillon2015"): f"The word vectors ({method})"}
    for part in filter(info["parts"].__contains__, _OF_PARTS):
        uses |= _OF_PARTS[part]
    entries = (f"% {use}\n{_WORKS[key].bibtex(key)}" for key, use in uses.items())
    return "\n".join([software.bibtex("wordstitch"), *entries])
