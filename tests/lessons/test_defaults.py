"""Unedited predictions, partial tagsets, and labels that differ only in case."""

import shutil

import polars as pl
import pytest
from lessons.test_teaching import documents, treebank
from support import TOPICS

import wordstitch
from wordstitch import InputError

pytestmark = pytest.mark.filterwarnings("ignore::wordstitch.WordstitchWarning")
UPOS, DEPREL = 3, 7


@pytest.fixture(scope="module")
def raw_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("defaults") / "raw"
    return wordstitch.learn(documents(), path, dim=14, parts="vectors,grammar")


@pytest.fixture(scope="module")
def taught(raw_model):
    """The path of a model that was taught 15 sentences, its scores, and a file from `annotate`."""
    directory = raw_model.path.parent
    (directory / "gold.conllu").write_text(treebank(15, 1))
    scores = raw_model.teach(directory / "gold.conllu", output=directory / "taught")
    wordstitch.load(directory / "taught").annotate(pick=6, output=directory / "todo.conllu")
    return directory / "taught", scores, (directory / "todo.conllu").read_text()


@pytest.fixture
def copy_model(tmp_path):
    return lambda path: wordstitch.load(shutil.copytree(path, tmp_path / "copy"))


def edit_sentence(conllu, index, column, value):
    """Set one cell of a sentence's first word. Return the text and that sentence's length."""
    sentences = [block.split("\n") for block in conllu.strip().split("\n\n")]
    lines = sentences[index]
    word_indices = [number for number, line in enumerate(lines) if line[0].isdigit()]
    cells = lines[word_indices[0]].split("\t")
    cells[column] = value
    lines[word_indices[0]] = "\t".join(cells)
    return "".join("\n".join(lines) + "\n\n" for lines in sentences), len(word_indices)


def build_tag_table(**words_by_tag):
    rows = [(word, tag) for tag, words in words_by_tag.items() for word in words.split()]
    return pl.DataFrame(rows, ["word", "tag"], orient="row")


@pytest.mark.slow
@pytest.mark.parametrize("checksum_count", [3, 5])
def test_teach_does_not_score_unedited_sentences(taught, copy_model, write, checksum_count):
    path, expected, todo = taught
    lines = [
        "-".join(line.split("-")[:checksum_count]) if line.startswith("# guessed =") else line
        for line in todo.split("\n")
    ]
    model = copy_model(path)
    assert model.teach(write("todo.conllu", "\n".join(lines))).equals(expected)
    assert model.teach(write("tags.csv", "word,tag\ncow,NOUN"))["count"].equals(expected["count"])


@pytest.mark.slow
def test_teach_scores_only_the_edited_layer_of_a_sentence(taught, copy_model, write):
    path, before, todo = taught
    todo, tagged_count = edit_sentence(todo, 0, UPOS, "PRON")
    todo, parsed_count = edit_sentence(todo, 1, DEPREL, "nmod")
    after = copy_model(path).teach(write("todo.conllu", todo))
    expected = [tagged_count, parsed_count, parsed_count]
    assert (after["count"] - before["count"]).to_list() == expected


@pytest.mark.slow
def test_unedited_predictions_do_not_replace_corrections(taught, copy_model, write):
    path, _, todo = taught
    model = copy_model(path)
    for index, tag in enumerate(["FIRST", "SECOND"]):
        model.teach(write(f"{tag}.conllu", edit_sentence(todo, index, UPOS, tag)[0]))
    stored = pl.read_parquet(model.path / "lessons/sentences.parquet")
    assert {"FIRST", "SECOND"} <= set(stored["tags"])
    assert stored["is_first"].sum() == 15 + 6


@pytest.mark.slow
def test_corpus_copy_of_a_taught_sentence_has_the_users_annotation(taught, copy_model, write):
    path, _, todo = taught
    todo = edit_sentence(edit_sentence(todo, 0, UPOS, "PRON")[0], 0, DEPREL, "nmod")[0]
    model = copy_model(path)
    model.teach(write("todo.conllu", todo))
    text = todo.partition("# text = ")[2].partition("\n")[0]
    assert model.count('[tag="PRON" & relation="nmod"]') == model.count(text) > 0


def test_teach_does_not_score_a_table_saved_from_forms(raw_model, copy_model):
    model, table = copy_model(raw_model.path), raw_model.forms()
    assert model.teach(table).is_empty()
    assert model.teach(table["word", "lemma"])["measure"].to_list() == ["lemma"]


@pytest.mark.parametrize("words_by_tag", [{"act": "reads"}, {"act": "reads", "sort": "old grey"}])
def test_few_tags_name_only_their_classes(raw_model, copy_model, words_by_tag):
    model = copy_model(raw_model.path)
    model.teach(build_tag_table(**words_by_tag))
    for tag, words in words_by_tag.items():
        names = {raw_model.classes(word)["class"][0] for word in words.split()}
        expected = raw_model.count(f'[class="{"|".join(names)}"]')
        assert model.count(f'[tag="{tag}"]') == expected
    assert model.count('[word="signs" & tag="act"]') == model.count("signs")
    tags = model.parse(["The judge signs the writs."])["tag"].to_list()
    assert tags == [None, None, "act", None, None, None]


def test_partly_tagged_sentence_names_only_its_classes(raw_model, copy_model, write):
    lesson = "1\tcow\t_\t_\t_\t_\t_\t_\t_\t_\n2\teats\t_\tVERB\t_\t_\t_\t_\t_\t_\n\n"
    model = copy_model(raw_model.path)
    model.teach(write("one.conllu", lesson))
    assert model.parse(["The cow eats."])["tag"].to_list() == [None, None, "VERB", None]


def test_class_with_tied_tags_stays_unnamed(raw_model, copy_model):
    model = copy_model(raw_model.path)
    assert len({raw_model.classes(word)["class"][0] for word in ("ship", "barge", "ferry")}) == 1
    model.teach(build_tag_table(sea="ship", river="barge"))
    for word, expected in {"ship": "sea", "barge": "river", "ferry": None}.items():
        assert model.parse([f"The {word} loads the coal."])["tag"][1] == expected


@pytest.mark.slow
def test_class_name_survives_add_and_leaves_the_grammar_alone(raw_model, copy_model, tmp_path):
    model = copy_model(raw_model.path)
    model.teach(build_tag_table(act="reads"))
    untaught = wordstitch.load(shutil.copytree(raw_model.path, tmp_path / "untaught"))
    for each in (model, untaught):
        each.add(["The heron chews the eel."])
    assert model.classes(top=0).equals(untaught.classes(top=0))
    assert model.count('[word="signs" & tag="act"]') == model.count("signs")


def test_few_tags_without_a_grammar_tag_only_their_words(topical_model, copy_model):
    model = copy_model(topical_model.path)
    model.teach(build_tag_table(animal="cow goat"))
    assert model.count('[tag="animal"]') == model.count("cow|goat")


@pytest.mark.slow
def test_ten_tags_with_punctuation_train_a_tagger(raw_model, copy_model):
    words = [word for topic in TOPICS.values() for group in topic for word in group[:1]]
    model = copy_model(raw_model.path)
    model.teach(build_tag_table(**{word: word for word in words}, end="."))
    assert model.parse(["The young goat chews the oats."])["tag"].null_count() == 0


@pytest.mark.slow
def test_labels_that_differ_only_in_case_are_one(taught, copy_model, write):
    model = copy_model(taught[0])
    tags = "word,tag\ncow,Noun\ncow,noun\ngoat,noun\n"
    senses = "word,sense,text\nstock,Cargo,barge\nstock,cargo,ferry\nstock,cargo,ship\n"
    senses += "stock,fodder,goat\n"
    sentences = treebank(2, 2).replace("nsubj", "NSubj").replace("VERB", "verb")
    model.teach(write("t.csv", tags), write("s.csv", senses), write("c.conllu", sentences))
    tables = {
        kind: pl.read_parquet(model.path / f"lessons/{kind}.parquet")
        for kind in ("tags", "sentences")
    }
    assert tables["tags"]["word", "tag"].rows() == [("cow", "NOUN"), ("goat", "NOUN")]
    assert not {"verb", "NSubj"} & {*tables["sentences"]["tags"], *tables["sentences"]["relations"]}
    assert set(model.senses("stock")["name"]) - {"doubtful"} == {"cargo", "fodder"}
    with pytest.raises(InputError, match="marks the uses that fit no sense"):
        model.teach(write("d.csv", "word,sense,text\nstock,Doubtful,cow"))


def test_taught_tags_take_the_spelling_of_the_corpus(learn, write):
    model = learn(write("corpus.conllu", treebank(30, 1).replace("\tADJ\t", "\t_\t")), dim=4)
    model.teach(build_tag_table(noun="old"))
    assert model.count('[word="old" & tag="NOUN"]') == model.count("old")
    assert "noun" not in model._taught_layers["tag"].names
