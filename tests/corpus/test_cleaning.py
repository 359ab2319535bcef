import json
import random
import shutil
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from release.samples import STORED
from support import assert_same_arrays, corpus_of, reported, topical_documents, units

from wordstitch.corpus.build.open_hyphens import JOINED
from wordstitch.text.cleaning.passages import HYPHENS, LICENCES, RUNNING_HEADS, clean_passages
from wordstitch.text.passage import Break, Passage
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.text.tokens import encode_passages

OCR = (
    "The harbour com-\nmittee met on Monday, and the com-\nmittee voted. The committee rose. "
    "A well-\nknown pilot spoke, as well-known pilots do.\n"
    "The gov\u00ad\nernment and the Regie¬\nrung and the Ver\u2e17\nwaltung were absent."
)
PROSE = " ".join(row["text"] for row in topical_documents(40))
LINES = textwrap.wrap(PROSE, 47)
PAGES = ["\n".join(LINES[at : at + 12]) for at in range(0, len(LINES), 12)]


def cleaned(text):
    return clean_passages([Passage(Break.DOCUMENT, text)], Tokenizer().options).passages[0].text


def forms(model):
    corpus = corpus_of(model)
    return [corpus.quote(at, at + 1) for at in range(len(corpus.tokens))]


def test_broken_words_are_joined_and_quoted_as_printed(learn):
    model = learn(["Café first.", OCR])
    words = ("committee", "government", "regierung", "verwaltung", "well", "known")
    assert [model.count(word) for word in words] == [3, 1, 1, 1, 2, 2]
    assert corpus_of(model).quote(3, model.info()["tokens"]) == OCR
    assert forms(model)[4:7] == ["harbour", "com-\nmittee", "met"]
    assert reported(model, "noted") == {HYPHENS: 5}
    assert learn([OCR], no_clean=True).count("mittee") == 2


@pytest.mark.parametrize(
    "text",
    [
        "An Anglo-\nSaxon king.",
        "From 1861-\n1865 it stood -\nalone.",
        "Salt and rope and tar and pre-\nand post-war nets.",
        "The ferry left the boat. A ferry-\nboat came.",
        "He said that-\n\nthat was all.",
    ],
)
def test_a_hyphen_that_breaks_no_word_stays(text):
    assert cleaned(text) == text


def test_words_with_combining_marks_and_windows_line_ends_are_joined():
    assert cleaned("भार-\nतीय and har- \r\n  bour") == "भारतीय and harbour"


@pytest.mark.slow
@pytest.mark.parametrize("block", [2, 16384])
def test_the_corpus_settles_what_a_document_cannot(learn, monkeypatch, block):
    for module in ("text_blocks", "build.packing"):
        monkeypatch.setattr(f"wordstitch.corpus.{module}.BLOCK_TOKENS", block)
    first = ["Ça, Well-\nknown, for some thing is some-\nthing.", "A har-\nbour."]
    later = ["A well-known pilot saw something."]
    model = learn(first)
    assert " ".join(units(model)[0]) == "ça , wellknown , for some thing is some - thing ."
    model.add(later)
    assert " ".join(units(model)[0]) == "ça , well - known , for some thing is something ."
    assert "|".join(forms(model)[2:12]) == "Well|-|known|,|for|some|thing|is|some-\nthing|."
    assert reported(model, "noted") == {JOINED: 2}
    at_once = learn(first + later)
    assert_same_arrays(model, at_once)
    assert model.info()["noted"] == at_once.info()["noted"]
    model.add(["Wellknown, wellknown, some-thing, some-thing."])
    assert " ".join(units(model)[0]) == "ça , wellknown , for some thing is some - thing ."


@pytest.mark.parametrize(
    "layout",
    [
        "\n\n\n{n} HARBOUR NOTES.\n\n{page}",
        "\n\nHarbour Notes {n}\n\n{page}",
        "\nHarbour Notes {n}\n{page}",
        "{page}\n\n- {n} -\n\n",
        "Harbour Notes\n{page}\n{n}\f",
        "{page}\r\nPage {n} of 40\r\n\f",
    ],
)
def test_running_heads_and_page_numbers_go(layout):
    book = "".join(layout.format(n=n, page=page) for n, page in enumerate(PAGES, 7))
    assert cleaned(book).split() == PROSE.split()


def test_marked_pages_lose_their_heads_even_between_sentences():
    texts = [row["text"].replace(". ", ".\n") for row in topical_documents(5)]
    book = "\f".join(f"Harbour Notes\n{text}\nPrinted 1871, p {n}" for n, text in enumerate(texts))
    assert cleaned(book).split() == " ".join(texts).split()


def test_a_word_and_a_sentence_go_on_past_a_head(learn):
    pages = [f"bour is shut. {page} and the har-" for page in PAGES]
    book = "The har-" + "".join(f"\n\n{n} SEA NOTES\n\n{page}" for n, page in enumerate(pages, 2))
    model = learn([book.replace("5 SEA NOTES", "S SEA N0TES") + "\nbour."])
    assert model.count("harbour") == len(pages) + 1
    assert forms(model)[1] == "har-\n\n2 SEA NOTES\n\nbour"
    assert reported(model)[RUNNING_HEADS] == len(pages)
    assert len(corpus_of(model).paragraphs) == 2


@pytest.mark.parametrize("joint", ["\n\n", "\n\f"])
@pytest.mark.parametrize(
    "layout",
    [
        "CHAPTER {n}\n\n{text}",
        "{n}\n\n{text}",
        "{n}. Question\n{text}",
        "HAMLET\n{text}\nHORATIO\nMy lord.\nHAMLET\nSpeak,\nHORATIO\nand then be still.",
        "{text}\n\nAnd the sea rolls on.",
    ],
)
def test_headings_speakers_refrains_and_lists_stay(layout, joint):
    rows = topical_documents(12)
    text = joint.join(layout.format(n=n, text=row["text"] * 2) for n, row in enumerate(rows, 1))
    assert cleaned(text) == text


def test_numbered_verse_without_stops_and_footnotes_stay():
    verse = "\n\n".join(f"{n}\n\n{page.lower().replace('.', '')}" for n, page in enumerate(PAGES))
    notes = ["See Smith", "Ibid", "A kind of barge", "Now lost", "Compare Livy", "My emphasis"]
    noted = "".join(f"{PAGES[n]}\n\n{n + 1} {note}\n\n" for n, note in enumerate(notes))
    assert (cleaned(verse), cleaned(noted)) == (verse, noted)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "end"),
    [
        (
            "*** START OF THE PROJECT GUTENBERG EBOOK NOTES ***",
            "*** END OF THE PROJECT GUTENBERG EBOOK NOTES ***",
        ),
        (
            "***START OF THIS PROJECT GUTENBERG EBOOK HARBOUR\nNOTES***",
            "End of Project Gutenberg’s Notes\n\n***END OF THIS PROJECT GUTENBERG EBOOK NOTES***",
        ),
        (
            "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*",
            "End of the Project Gutenberg Etext of Notes",
        ),
    ],
)
def test_licences_go_also_between_books(learn, start, end):
    book = f"Licence words.\n\n{start}\n\nThe ferry left.\n\n{end}\n\nMore licence words.\n"
    model = learn([book + book])
    assert units(model) == [["the", "ferry", "left", "."]] * 2
    assert (reported(model), reported(model, "noted")) == ({LICENCES: 3}, {})
    uncleaned = learn([book + book], no_clean=True).info()["tokens"]
    assert model.info()["skipped"][0]["tokens"] == uncleaned - model.info()["tokens"]


START, END = (f"*** {edge} OF THE PROJECT GUTENBERG EBOOK ALICE ***" for edge in ("START", "END"))
ESSAY = "Project Gutenberg began in 1971. " + "Archives keep letters and readers quote them. " * 20


@pytest.mark.parametrize("marker", [START, END, "End of Project Gutenberg's Alice"])
def test_cleaning_keeps_an_essay_that_quotes_a_marker(marker):
    text = f"{ESSAY}\n\nEvery Gutenberg file has this line:\n\n{marker}\n\n{ESSAY}\n"
    assert cleaned(text) == text


@pytest.mark.parametrize(
    "opening",
    [
        "The Project Gutenberg eBook of Emma, by Jane Austen",
        "Project Gutenberg's texts are typed by volunteers.",
        "I read the\nProject Gutenberg ebook of Emma.",
    ],
)
def test_cleaning_keeps_an_essay_that_also_quotes_a_title_line(opening):
    text = f"{opening}\n\n{ESSAY}\n\n{START}\n\n{ESSAY}\n"
    assert cleaned(text) == text


def test_cleaning_keeps_the_prose_around_a_quoted_pair_of_markers():
    text = f"{ESSAY}\n\n{START}\n\nand\n\n{END}\n\n{ESSAY}\n"
    assert cleaned(text).split() == f"{ESSAY} and {ESSAY}".split()


def test_cleaning_removes_a_header_without_a_footer_and_keeps_the_notes_around_a_book():
    header = f"The Project Gutenberg eBook of Alice\n\nTitle: Alice\n\n{START}\n\n"
    footer = f"{END}\n\nUpdated editions will replace it.\n\nSome terms.\n\nAsk Gutenberg.\n\n"
    assert cleaned(f"{header}The book.").split() == ["The", "book."]
    assert cleaned(f"The book.\n\n{footer}").split() == ["The", "book."]
    text = f"My preface.\n\n{header}The book.\n\n{footer}My notes."
    assert " ".join(cleaned(text).split()) == "My preface. The book. My notes."


def test_much_text_outside_the_markers_is_no_licence():
    text = f"{PROSE * 6}\n*** START OF THE PROJECT GUTENBERG EBOOK A ***\nIn.\n"
    text += f"*** END OF THE PROJECT GUTENBERG EBOOK A ***\nAsk Gutenberg.\n\n{PROSE * 6}"
    assert cleaned(text).split() == f"{PROSE * 6} In. {PROSE * 6}".split()


@settings(max_examples=50)
@given(st.lists(st.lists(st.sampled_from([*"-¬\n\f .1É", "ab", "é", "-\n", "\n2\n"])).map("".join)))
def test_the_text_stays_verbatim(texts):
    tokenizer, passages = Tokenizer(), [Passage(Break.DOCUMENT, text) for text in texts or [""]]
    found = clean_passages(passages, tokenizer.options)
    plain = encode_passages(found.passages, tokenizer)
    shard = found.verbatim(plain)
    assert shard.text.tobytes() == encode_passages(passages, tokenizer).text.tobytes()
    edges = [[(form[0], form[-1]) for form in one.forms()] for one in (shard, plain)]
    assert edges[0] == edges[1]
    _, table = found.account(shard, tokenizer)
    for row in () if table is None else table.iter_rows(named=True):
        assert shard.words()[row["position"]] == row["whole" if row["is_joined"] else "left"]


def test_shards_change_nothing(learn, monkeypatch):
    rng = random.Random(0)
    texts = [page.replace("horse", rng.choice(["hor-\nse", "hor-se", "horse"])) for page in PAGES]
    whole = learn(texts, dim=3)
    monkeypatch.setattr("wordstitch.readers.batching.SHARD_CHARACTERS", 1000)
    assert_same_arrays(whole, learn(texts, dim=3, threads=3))


def test_new_text_and_a_model_from_before_cleaning_are_not_cleaned(learn, tmp_path):
    assert len(learn([OCR]).embed(["com-\nmittee"])) == 3
    path = shutil.copytree(STORED / "format-1" / "model", tmp_path / "model")
    manifest = json.loads((path / "manifest.json").read_bytes())
    assert "no_clean" not in manifest["parts"]["corpus"]["facts"]["options"]
    assert learn([path, OCR]).count("mittee") == 2
    assert learn([path, OCR], no_clean=False).count("committee") == 3
