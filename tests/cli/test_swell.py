import numpy as np
import pytest
from support import topical_documents

import wordstitch

pytestmark = pytest.mark.slow

VARIANTS = ["2viewWvsLR", "2viewWvsL", "2viewWvsR", "TwoStepLRvsW"]
FAMILIES = ["CCARunningText", "ContextPCA", "CCANGram", "ContextPCANGrams"]
ALGORITHMS = ["LRMVL:2viewCCA", "LSA:TermDoc", *(f"{f}:{v}" for f in FAMILIES for v in VARIANTS)]
ALGORITHMS += ["CCARunningText:LRMVL1", "CCARunningText:LRMVL"]


@pytest.fixture
def swell(run, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [d["text"].replace(".", f" {d['date']} . \n") for d in topical_documents(30)]
    write("text", "DOCSTART-X-0\n\nDOCSTART-X-0 \n".join(texts).replace(" the", "\tthe"))
    words = " ".join(texts).split()
    write("grams", "".join(" ".join(words[at : at + 3]) + " 1\n" for at in range(len(words) - 2)))
    write("new", "DOCSTART-X-0\nThe zorb eats 12\n\n")
    return lambda arguments: run("swell", *arguments.split())


def table(path):
    lines = [line.split(" ") for line in path.read_text().splitlines()]
    return [line[0] for line in lines], np.array([line[1:] for line in lines], float)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_writes_swells_files(swell, tmp_path, algorithm):
    name, source = algorithm.split(":")[0], "grams" if "NGram" in algorithm else "text"
    first = f"unlab-train unlab-train-file:{source} vocab-size:20 hidden-state:4 smooths:0.5"
    assert swell(f"{first} algorithm:{algorithm}").status == 0
    assert swell(f"train train-file:new algorithm:{algorithm}").status == 0
    folder = tmp_path / "Output_Files"
    words, vectors = table(folder / f"eigenDict{algorithm.replace(':', '')}")
    assert (words[0], vectors.shape) == ("<OOV>", (21, 4))
    assert "DOCSTART-X-0" not in words
    np.testing.assert_array_equal(np.abs(vectors).max(axis=1), 1)
    tokens, rows = table(folder / f"contextObliviousEmbed.{name}")
    assert tokens == ["The", "zorb", "eats", "12"]
    np.testing.assert_array_equal(rows[:2], vectors[[words.index("The"), 0]])
    specific = folder / f"contextSpecificEmbed.{name}"
    assert specific.exists() == (source == "text" and name != "LSA")
    if specific.exists():
        own, left, right = np.split(table(specific)[1], 3, axis=1)
        np.testing.assert_array_equal(own, rows)
        assert (left[0].any(), right[0].any()) == (False, True)


def test_it_is_learn_under_other_names(swell, tmp_path):
    common = "unlab-train unlab-train-file:text algorithm:CCARunningText:2viewWvsR hidden-state:5"
    common += " output-dir-prefix:out lowercase normalize sqrt-trans scaleDictBySingVals"
    assert swell(f"{common} eigen-dict-name:first contextSizeEachSide:1").status == 0
    options = {"pretokenized": True, "doc_separator": "DOCSTART-X-0", "numbers": "merge"}
    options |= {"method": "cca", "context": "right", "dim": 5, "eigen_weight": 1, "min_count": 1}
    wordstitch.learn("text", parts="vectors", window=1, **options).export("swell", "same")
    assert (tmp_path / "out/first").read_text() == (tmp_path / "same").read_text()
    assert {"<num>", "the"} <= set(table(tmp_path / "same")[0])
    wider = "kdim-decomp eigenCCA-dict-file:first:30:5 contextSizeEachSide:6"
    assert swell(f"{common} {wider}").status == 0
    assert table(tmp_path / "out/contextDictCCARunningText2viewWvsR")[1].shape[1] == 6 * 5


BOTH_STAGES = "unlab-train train train-file:new vocab-size:20 hidden-state:4 --swell-layout"


@pytest.mark.parametrize(
    ("algorithm", "dictionary", "context_rows", "token_width"),
    [
        ("CCARunningText:2viewWvsLR", "eigenDictCCARunningText2viewWvsLR", 4 * 21, 8),
        ("CCARunningText:2viewWvsL", "eigenDictCCARunningText2viewWvsL", 2 * 21, 8),
        ("CCARunningText:TwoStepLRvsW", "eigenDictCCARunningTextTwoStepLRvsW", None, 12),
        ("CCARunningText:LRMVL1", "eigenDictCCARunningTextLRMVL1", None, 12),
        ("CCARunningText:LRMVL", "eigenDictCCARunningTextLRMVL", None, 12),
        ("CCANGram:2viewWvsLR", "EigDictCCANGram2viewWvsLR", 2 * 21, None),
        ("LRMVL:2viewCCA", "eigenDict.LRMVL", None, 12),
        ("LSA:TermDoc", "eigenDict.LSA", None, None),
    ],
)
def test_the_toolkits_own_layout(swell, tmp_path, algorithm, dictionary, context_rows, token_width):
    name, source = algorithm.split(":")[0], "grams" if "NGram" in algorithm else "text"
    assert swell(f"{BOTH_STAGES} unlab-train-file:{source} algorithm:{algorithm}").status == 0
    expected = {
        dictionary: (21, 4),
        f"contextObliviousEmbed.{name}": (4, 4),
        f"contextDict{algorithm.replace(':', '')}": context_rows and (context_rows, 4),
        f"contextSpecificEmbed.{name}": token_width and (4, token_width),
    }
    found = {p.name: table(p)[1] for p in (tmp_path / "Output_Files").iterdir() if p.is_file()}
    assert {n: rows.shape for n, rows in found.items()} == {n: s for n, s in expected.items() if s}
    for rows in found.values():
        assert np.all(np.abs(rows).max(axis=1) == 1) == (name == "CCARunningText")


def test_the_toolkits_contexts_go_outward_and_add_up_to_a_tokens_state(swell, tmp_path):
    assert swell(f"{BOTH_STAGES} unlab-train-file:text algorithm:CCARunningText:WvsLR").status == 0
    folder = tmp_path / "Output_Files"
    stored = np.load(folder / "modelCCARunningText2viewWvsLR/vectors/context_vectors.npy")
    words, rows = table(folder / "contextDictCCARunningText2viewWvsLR")
    assert words[:21] * 4 == words
    the = words.index("the") - 1
    expected = stored[the, [1, 0, 2, 3]]  # Stored from left to right.
    is_seen = expected.any(axis=1)
    expected = expected[is_seen] / np.abs(expected[is_seen]).max(axis=1, keepdims=True)
    np.testing.assert_allclose(rows[the + 1 :: 21][is_seen], expected, atol=1e-6)
    # The neighbours of `zorb` in `The zorb eats 12`; the last row is for unknown words.
    state = stored[words.index("The") - 1, 1] + stored[words.index("eats") - 1, 2] + stored[-1, 3]
    found = table(folder / "contextSpecificEmbed.CCARunningText")[1][1, 4:]
    np.testing.assert_allclose(found / np.linalg.norm(found), state / np.linalg.norm(state), 1e-4)
    assert np.abs(found).max() > 0.1


def test_further_arguments_reach_learn_or_are_named(swell, tmp_path):
    common = "unlab-train unlab-train-file:text algorithm:CCARunningText:LRMVL1 hidden-state:4"
    outcome = swell(f"{common} contextSizeEachSide:3 iters:2 log-trans no-random normalizePCA")
    assert "on this run: normalizePCA." in outcome.err
    model = wordstitch.load(tmp_path / "Output_Files/modelCCARunningTextLRMVL1")
    wanted = {"method": "lr-mvl-1", "window": 3, "iterations": 2, "transform": "log"}
    assert wanted.items() <= model.info()["vectors"]["options"].items()


def test_induce_embeds_copies_the_rows_of_any_dictionary(swell, write, tmp_path):
    write("theirs", "<OOV> 0.5 0.25\nthe 3 -4\neats 2 0.125\n")
    job = "induce-embeds eigen-embed-file:theirs:2:2 train-file:new algorithm:ContextPCA:WvsR"
    assert swell(f"{job} lowercase").status == 0
    tokens, rows = table(tmp_path / "Output_Files/contextObliviousEmbed.ContextPCA")
    assert tokens == ["The", "zorb", "eats", "12"]
    assert rows.tolist() == [[3, -4], [0.5, 0.25], [2, 0.125], [0.5, 0.25]]


def test_embed_to_induce_takes_another_algorithms_dictionary(swell, tmp_path):
    assert swell(f"{BOTH_STAGES} unlab-train-file:text algorithm:CCARunningText:WvsL").status == 0
    job = "train train-file:new algorithm:ContextPCA:WvsR embed-to-induce:CCARunningText"
    assert swell(f"{job} context-specific-name:states --swell-layout").status == 0
    folder = tmp_path / "Output_Files"
    own = folder / "contextSpecificEmbed.CCARunningText"
    assert (folder / "states").read_text() == own.read_text()


def test_num_labels_scales_the_vocabulary_of_dependencies(swell, write, tmp_path):
    write("pairs", "".join(f"w{n % 5} L__c{n % 9} {n}\n" for n in range(1, 30)))
    common = "unlab-train unlab-train-file:pairs algorithm:CCANGram:2viewWvsR hidden-state:2"
    assert swell(f"{common} dep-bigram num-grams:2 vocab-size:3 num-labels:2").status == 0
    assert len(table(tmp_path / "Output_Files/contextDictCCANGram2viewWvsR")[0]) == 1 + 3 * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train hiden-state:20", "'hiden-state'. Did you mean 'hidden-state'"),
        ("train hidden-state:many", "hidden-state must be a whole number"),
        ("train algorithm:LSA:Other", "LSA:Other is not known"),
        ("algorithm:LSA:TermDoc", "nothing to do"),
        ("unlab-train algorithm:LSA:TermDoc", "unlab-train-file:PATH"),
        ("train train-file:new algorithm:LSA:TermDoc", "Run unlab-train first"),
        ("induce-embeds algorithm:LSA:TermDoc", "train-file:PATH"),
        ("train train-file:new algorithm:LSA:TermDoc sqrt-trans log-trans", "Give only one"),
        ("train train-file:new algorithm:LSA:TermDoc embed-to-induce:CCA", "cannot be 'CCA'"),
        ("train train-file:new algorithm:LSA:TermDoc eigen-dict-name:d.gz", "Leave out .gz"),
    ],
)
def test_mistakes_are_named(swell, arguments, message):
    outcome = swell(arguments)
    assert outcome.status == 2
    assert message in outcome.err
