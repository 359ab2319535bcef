import pytest
from support import corpus_of, topical_documents, units

import wordstitch
from wordstitch.errors import OptionError
from wordstitch.readers import spacy_pipeline as parsed

spacy = pytest.importorskip("spacy")


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    """A real spaCy parser, trained here on the one construction of the topical corpus."""
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    small = {"width": 32, "depth": 2, "embed_size": 200}
    pipeline.add_pipe("parser", config={"min_action_freq": 1, "model": {"tok2vec": small}})
    gold = {
        "heads": [start + head for start in range(0, 48, 6) for head in (1, 2, 2, 4, 2, 2)],
        "deps": ["det", "nsubj", "ROOT", "det", "dobj", "punct"] * 8,
    }
    examples = [Example.from_dict(pipeline.make_doc(d["text"]), gold) for d in topical_documents(6)]
    optimizer = pipeline.initialize(lambda: examples)
    for _ in range(25):
        pipeline.update(examples, sgd=optimizer)
    path = tmp_path_factory.mktemp("parser")
    pipeline.to_disk(path)
    return str(path)


@pytest.mark.slow
def test_raw_text_is_parsed_and_keeps_its_documents(parser, learn_slots):
    documents = topical_documents(12)
    model = learn_slots([documents[0], {"id": "empty", "text": " "}, *documents[1:]], parser=parser)
    assert model.documents()["id"].to_list() == [document["id"] for document in documents]
    assert set(model.sketch("eats")["relation"]) == {"nsubj", "dobj"}
    line = model.lines("eats", relation="obj").row(0, named=True)
    assert line["date"] == "1850"
    assert line["left"] + line["word"] + line["right"] in documents[0]["text"]


def test_long_paragraphs_are_cut_between_sentences(parser, learn, monkeypatch):
    monkeypatch.setattr(parsed, "_PIECE_TOKENS", 8)
    text = "The cow\neats  the hay. " * 5
    model = learn([f"{text}\n\n{text}"], parser=parser)
    assert units(model) == [["the", "cow", "eats", "the", "hay", "."]] * 10
    assert corpus_of(model).paragraphs.tolist() == [0, 30, 60]


def test_ready_tokens_stay_whole(parser, learn):
    model = learn([["The", "sea-cow", "eats", "the", "hay", "."]], parser=parser)
    assert units(model) == [["the", "sea-cow", "eats", "the", "hay", "."]]
    assert corpus_of(model).heads.tolist() == [1, 1, 0, 1, -2, -3]


def test_a_pipeline_that_cannot_serve_says_why(parser, tmp_path):
    spacy.blank("en").to_disk(tmp_path / "blank")
    for options, message in [
        ({"parser": "no_such_pipeline"}, "spacy download"),
        ({"parser": str(tmp_path / "blank")}, "no dependency parser"),
        ({"parser": parser, "lemmas": True}, "no lemmatizer"),
        ({"parser": parser, "word_chars": "-"}, "its own tokenizer"),
    ]:
        with pytest.raises(OptionError, match=message):
            wordstitch.learn(["The cow eats."], **options)
