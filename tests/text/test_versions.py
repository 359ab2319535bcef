import json
import pickle
import shutil

import pytest
from release.samples import STORED
from support import run_script, units
from text.released_answers import (
    RELEASED,
    VERSION_2_CHECKSUMS,
    checksums,
    compute_version_2_checksums,
)

import wordstitch
from wordstitch import ModelError
from wordstitch.estimators import TextVectorizer
from wordstitch.text.options import TokenOptions
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.text.tokens import tokenize

TEXT = "#ferry tʰa Straße"
OLD, NEW = ["#", "ferry", "tha", "straße"], ["#ferry", "tʰa", "strasse"]


def test_version_1_reads_as_the_release_did():
    assert (
        checksums(tokenize, lambda given: Tokenizer(TokenOptions(**given), version=1)) == RELEASED
    )


def test_version_2_matches_released_checksums():
    def build_tokenizer(options):
        return Tokenizer(TokenOptions(**options), version=2)

    assert compute_version_2_checksums(tokenize, build_tokenizer) == VERSION_2_CHECKSUMS


def test_stored_model_keeps_version_2_through_add_parse_and_pickle(tmp_path):
    text, expected = "L'école Straße", ["l'école", "strasse"]
    source_directory = STORED.with_name("stored-grammar") / "model"
    model = wordstitch.load(shutil.copytree(source_directory, tmp_path / "model"))
    assert model.parse([text])["form"].to_list() == text.split()
    vectorizer = pickle.loads(pickle.dumps(TextVectorizer(model).fit([text])))
    assert tokenize([text], vectorizer.tokenizer_).words() == expected
    model.add([text])
    model = wordstitch.load(model.path)
    assert units(model)[-1] == expected
    queries = ["l'école", "strasse", "Straße", '"Straße"', '[word="Stra(ß|ss)e"]', '"STRASSE"']
    assert [model.count(query) for query in queries] == [1, 1, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("version", "expected"), [(1, OLD), (2, NEW), (3, ["#ferry", "tʰa", "straße"])]
)
def test_the_version_survives_records_and_pickles(version, expected):
    tokenizer = Tokenizer(version=version)
    for copy in Tokenizer.from_record(tokenizer.record()), pickle.loads(pickle.dumps(tokenizer)):
        assert tokenize([TEXT], copy).words() == expected
        assert copy.splitting_at_spaces().version == version


def test_a_record_of_version_1_is_written_as_it_was_read():
    manifest = STORED / "format-1" / "model" / "manifest.json"
    stored = json.loads(manifest.read_text(encoding="utf-8"))["tokenizer"]
    assert Tokenizer.from_record(stored).record() | {"unicode": stored["unicode"]} == stored


def test_a_newer_version_is_refused():
    with pytest.raises(ModelError, match="Upgrade"):
        Tokenizer.from_record(Tokenizer().record() | {"version": 4})


def test_a_released_vectorizer_keeps_version_1():
    vectorizer = pickle.loads((STORED / "format-1-numbers" / "vectorizer.pickle").read_bytes())
    for copy in vectorizer, pickle.loads(pickle.dumps(vectorizer)):
        assert tokenize([TEXT], copy.tokenizer_).words() == OLD


@pytest.mark.slow
def test_a_stored_model_keeps_version_1_for_new_text_and_queries(tmp_path):
    model = wordstitch.load(shutil.copytree(STORED / "format-1" / "model", tmp_path / "model"))
    model.add([TEXT])
    model = wordstitch.load(model.path)
    assert units(model)[-1] == OLD
    assert (model.count("tʰa"), model.count("Straße")) == (1, 1)


def test_a_query_in_a_language_loads_neither_babel_nor_numba(learn):
    model = learn(["Işık yandı."], language="tr")
    script = """
        import sys, wordstitch
        assert wordstitch.load(sys.argv[1]).count("IŞIK") == 1
        assert not {"babel", "numba"} & set(sys.modules)
    """
    result = run_script(script, model.path)
    assert result.returncode == 0, result.stderr
