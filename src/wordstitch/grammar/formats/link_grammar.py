"""A dictionary folder for Link Grammar's `link-parser`.

A link type names the class of the dependent and the side of its head. A class's rule lists the
disjuncts that its words had; rare ones are left out, since they let any word order through.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.errors import warn
from wordstitch.grammar.disjuncts import Connectors, hashed
from wordstitch.grammar.grammar import Grammar
from wordstitch.store.output import write_files
from wordstitch.text.tokenizer import are_words

# Tuned on held-out sentences: the rules keep this share of the corpus's own short linkages whole.
# The linker of a version 1 grammar makes fewer kinds of disjunct, so it can keep more.
_KEPT_LINKAGES, _KEPT_IN_VERSION_1 = 0.25, 0.55
_SHORT_SENTENCE = 10  # The most words in a short linkage.
_LONGEST_SENTENCE = 20  # Longer sentences give no rules.
_LEAST_SENTENCES = 200  # The shortest this many give rules, however long they are.
_LEAST_SHARE = 0.1  # A word is listed in the classes that have this share of its uses.
_UNKNOWN_SHARE = 0.9  # Unknown words get the classes that hold this share of the rarest words.
_TYPICAL_SHARE = 0.005  # A disjunct with this share of its class's uses is kept anyway.
_PAUSE = "{@PU+}"  # Any word may take punctuation on its right.
_ROOT = "W"  # The link from the left wall to the root.
_UNWRITABLE = r'^/|["\\\s\p{Cc}]'
_MOST_BYTES = 200  # A longer word is left out, as one that link-parser cannot read.
_KNOWLEDGE = "STARTING_LINK_TYPE_TABLE:\n"
_HEADER = f"""% Learned by wordstitch. Costs are in bits.
#define dictionary-version-number 5.12.0;
#define max-disjunct-cost 50;

LEFT-WALL: {_PAUSE} & {_ROOT}+;
"""


def write_link_grammar(grammar: Grammar, target: Path) -> None:
    """Write `4.0.dict`, and the other files that link-parser needs, into the folder `target`."""
    rules = _rules(grammar)
    members = grammar.members
    is_unwritable = pl.col("word").str.contains(_UNWRITABLE) & (pl.col("word") != '"')
    is_unwritable |= pl.col("word").str.len_bytes() > _MOST_BYTES
    if len(lost := members.filter(is_unwritable)["word"].unique(maintain_order=True)):
        warn(f"Left out words that link-parser cannot read: {len(lost):,}, such as {lost[0]!r}.")
    members = members.filter(~is_unwritable)
    is_word = are_words(members["word"])
    marks = members["word"].filter(~is_word).unique(maintain_order=True).to_list()
    lines = [_HEADER]
    for number, disjuncts in sorted(rules.items()):
        lines.append(f"% {grammar.labels[number]}\n<c{number}>: {_PAUSE} & (")
        lines.append("  " + "\n  or ".join(disjuncts) + ");\n")
    if marks:
        lines.append(" ".join(f'"{mark}"' for mark in marks) + ": PU-;\n")
    lines += _entries(members.filter(is_word, pl.col("id").is_in(list(rules))))
    strippable = " ".join(f'"{mark}"' for mark in marks if re.fullmatch(r"[^'’\-]", mark))
    files = {
        "4.0.dict": "\n".join(lines) + "\n",
        "4.0.affix": f"{strippable}: RPUNC+;\n{strippable}: LPUNC+;\n" if strippable else "",
        "4.0.regex": "",
        "4.0.knowledge": _KNOWLEDGE,
        "4.0.constituent-knowledge": _KNOWLEDGE,
    }
    with write_files([target / name for name in files]) as streams:
        for stream, content in zip(streams, files.values(), strict=True):
            stream.write(content.encode())


def _entries(members: pl.DataFrame) -> Iterator[str]:
    """Each word in its classes, as it is and capitalised; then the classes of unknown words."""
    share = pl.col("count") / pl.col("count").sum().over("type")
    used = members.with_columns(cost=(1 / share).log(2).round()).filter(share >= _LEAST_SHARE)
    listed: set[tuple[str, int]] = set()
    for number, cost, words in (
        used.group_by("id", "cost").agg("word").sort("id", "cost").iter_rows()
    ):
        forms = (
            form for word in words for form in (word, word[0].title() + word[1:], word.upper())
        )
        fresh = [form for form in dict.fromkeys(forms) if (form, number) not in listed]
        listed.update((form, number) for form in fresh)
        if fresh:
            names = "\n".join(f'"{form}.c{number}"' for form in fresh)
            yield f"{names}: [<c{number}>]{cost:.1f};\n"
    rare = members.filter(pl.col("count") == pl.col("count").min())["id"]
    taken = 0
    for number, count in Counter(rare).most_common():
        if taken < _UNKNOWN_SHARE * len(rare):
            yield f"<UNKNOWN-WORD>.c{number}: [<c{number}>]{np.log2(len(rare) / count):.2f};"
        taken += count


def _rules(grammar: Grammar) -> dict[int, list[str]]:
    """The kept disjuncts of each class, commonest first."""
    classes, heads, bounds = grammar.classes, grammar.heads, grammar.sample.bounds
    lengths = np.add.reduceat(grammar.is_word, bounds[:-1], dtype=np.int64)
    longest = max(_LONGEST_SENTENCE, np.sort(lengths)[:_LEAST_SENTENCES][-1])
    is_used = grammar.is_word & np.repeat(lengths <= longest, np.diff(bounds))
    dependents, words = Connectors.of(heads, is_used, to_heads=False), np.flatnonzero(is_used)
    keys = dependents.disjuncts(classes)[words]
    keys += hashed(3 * classes[words] + np.sign(heads[words]) + 1, 0)
    _, firsts, kinds, counts = np.unique(keys, True, True, True)
    sentences = np.searchsorted(bounds, words, side="right") - 1
    share = _KEPT_LINKAGES if grammar.part.version > 1 else _KEPT_IN_VERSION_1
    least = _least_count(counts[kinds], np.unique(sentences, return_index=True)[1], share)
    totals = np.bincount(classes[words])
    rules = defaultdict(list)
    is_typical = counts >= np.maximum(_TYPICAL_SHARE * totals[classes[words[firsts]]], 3)
    kept = np.flatnonzero((counts >= least) | is_typical)
    for kind in kept[np.argsort(-counts[kept], kind="stable")]:
        token = int(words[firsts[kind]])
        number, others = int(classes[token]), dependents.linked_to(token)
        left = [_link_type(classes[o], 1) + "-" for o in reversed(others) if o < token]
        right = [_link_type(classes[o], -1) + "+" for o in others if o > token]
        own = _link_type(number, heads[token]) if heads[token] else _ROOT
        connectors = [*left, *right, own + ("+" if heads[token] > 0 else "-")]
        rules[number].append(
            f"[{' & '.join(connectors)}]{np.log2(totals[number] / counts[kind]):.2f}"
        )
    return rules


def _least_count(counts: Ints, starts: Ints, share: float) -> int:
    """The count that all the disjuncts reach in `share` of the short sentences."""
    lengths = np.diff(starts, append=len(counts))
    rarest = np.minimum.reduceat(counts, starts)
    is_short = (lengths > 3) & (lengths <= _SHORT_SENTENCE)
    rarest = rarest[is_short] if is_short.any() else rarest
    return int(np.quantile(rarest, 1 - share, method="lower"))


def _link_type(number: int, head: int) -> str:
    """Capital letters only: a digit would make a subtype, which links to its fellows."""
    return "RL"[int(head > 0)] + "".join(
        ascii_uppercase[digit] for digit in divmod(int(number), 26)
    )
