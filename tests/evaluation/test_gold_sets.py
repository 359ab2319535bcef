import pytest
from peer_support import import_gensim, needs_peers

from wordstitch import InputError

PAIRS = "cow\tgoat\t9\nCow\tship\t2.5\njudge\tclerk\t8\nhay\twrits\t1\nzebra\tcow\t7\n"
QUESTIONS = ": things\ncow hay ship coal\ncow goat ship barge\nEats chews reads signs\na b c d\n"


@pytest.fixture
def peer(topical_model, tmp_path):
    topical_model.export("word2vec", tmp_path / "vectors.txt")
    return import_gensim().KeyedVectors.load_word2vec_format(tmp_path / "vectors.txt")


@pytest.mark.slow
@needs_peers
@pytest.mark.parametrize(
    "content",
    [
        PAIRS,
        "Word 1,Word 2,Human (mean)\r\n" + PAIRS.replace("\t", ","),
        "\ufeff# rated\n" + PAIRS.replace("\t", ";").replace(".", ","),
        PAIRS.replace("\t", "  "),
    ],
)
def test_similarity_agrees_with_gensim(topical_model, peer, write, content):
    expected = peer.evaluate_word_pairs(write("plain.tsv", PAIRS))[1].statistic
    assert topical_model.evaluate(write("pairs.tsv", content)).rows() == [
        ("similarity", "pairs", "spearman", pytest.approx(expected), 0, 0.8)
    ]


@needs_peers
def test_analogies_agree_with_gensim(topical_model, peer, write):
    path = write("questions.txt", QUESTIONS)
    row = topical_model.evaluate(path).row(0, named=True)
    assert (row["task"], row["coverage"]) == ("analogy", 0.75)
    assert row["value"] == pytest.approx(peer.evaluate_word_analogies(path)[0])


def test_a_set_of_unknown_words_has_no_score(topical_model, write):
    rows = topical_model.evaluate(write("a.tsv", "x\ty\t1\n"), write("b.txt", "w x y z\n"))
    assert rows.select("value", "coverage").rows() == [(None, 0), (None, 0)]


@pytest.mark.parametrize(
    ("content", "message"),
    [(PAIRS + "cow\tgoat\n", "line 6"), (QUESTIONS + "a b c\n", "line 6"), ("hello\n", "--task")],
)
def test_a_faulty_gold_file(topical_model, write, content, message):
    with pytest.raises(InputError, match=message):
        topical_model.evaluate(write("gold.txt", content))
