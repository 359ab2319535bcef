"""Runs the code of the how-tos and the query manual, as written, on small stand-in corpora."""

import csv
import json
import random
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from peer_support import import_crfsuite, needs_peers
from support import TOPICS

import wordstitch

pytestmark = pytest.mark.slow

PAGE = Path(__file__).parent.parent / "docs" / "how-to.md"
FARM, PORT, COURT = TOPICS.values()


def blocks(heading, page=PAGE):
    """The language and the code of each block to run in a section. `text` blocks are output."""
    sections = page.read_text(encoding="utf-8").split("\n## ")
    [section] = [section for section in sections if section.startswith(heading)]
    fenced = re.findall(r"^```(\w*)\n(.*?)^```$", section, re.DOTALL | re.MULTILINE)
    assert {language for language, _ in fenced} <= {"sh", "python", "text", "console"}
    return [block for block in fenced if block[0] in ("sh", "python")]


@pytest.fixture
def follow(run, capsys, tmp_path, monkeypatch):
    """Runs blocks in the test's folder, and returns what each command or script printed."""
    monkeypatch.chdir(tmp_path)

    def command(line):
        line, _, target = line.partition(" > ")
        program, *arguments = shlex.split(line, comments=True)
        if program == "python":
            return subprocess.check_output([sys.executable, *arguments], encoding="utf-8")
        assert program == "wordstitch"
        outcome = run(*arguments)
        assert outcome.status == 0, f"{line}: {outcome.err}"
        if target:
            Path(target).write_text(outcome.out, encoding="utf-8")
        return outcome.out + outcome.err

    def follow_blocks(steps):
        printed = []
        for language, code in steps:
            if language == "sh":
                printed += map(command, code.splitlines())
            else:
                exec(code, {})
                printed.append(capsys.readouterr().out)
        return printed

    return follow_blocks


def prose(rng, topic, subject, count):
    """Sentences on a topic, a third of them about `subject`."""
    subjects, verbs, objects = topic
    choices = [*subjects, subject, subject], verbs, objects
    return " ".join("The {} {} the {}.".format(*map(rng.choice, choices)) for _ in range(count))


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_dated_csv_becomes_a_cited_change(follow):
    make_csv, *steps = blocks("From a dated CSV")
    follow([make_csv])
    with Path("speeches.csv").open(encoding="utf-8") as file:
        header = file.readline().strip().split(",")
    rng = random.Random(0)
    with Path("speeches.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, header)
        writer.writeheader()
        for year in range(1850, 2000, 2):
            before = year < 1900
            text = [
                prose(rng, PORT, "welfare" if before else "tug", 12),
                prose(rng, COURT, "bailiff" if before else "welfare", 12),
            ]
            writer.writerow({"id": f"s{year}", "date": year, "text": "\n\n".join(text)})

    _, ranking, control, history, _ = follow(steps)

    assert re.search(r"^welfare .* changed", ranking, re.MULTILINE)
    assert "Methods: " in ranking
    assert not re.search(r"\d  +changed", control)
    assert "No listed change is significant" in control
    assert "1790..1899" in history
    assert Path("welfare.pdf").read_bytes().startswith(b"%PDF")
    assert {row["word"].lower() for row in rows_of("welfare.csv")} == {"welfare"}


def test_a_new_language_gets_classes_and_senses(follow):
    rng = random.Random(0)
    uses = [(FARM, "vas"), (PORT, "vas"), (COURT, "sodnik")] * 12
    novels = [json.dumps({"text": prose(rng, topic, word, 60)}) for topic, word in uses]
    Path("novels.jsonl").write_text("\n".join(novels))

    _, classes, senses, lines = follow(blocks("Classes and senses"))

    assert re.search(r"^\S+ +L2\.\d+ .* eats", classes, re.MULTILINE)
    assert "several senses" in senses
    assert "vas" in lines


@needs_peers
def test_raw_text_feeds_a_tagger_and_spacy(follow, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "pycrfsuite", import_crfsuite())
    import spacy

    rng = random.Random(0)
    for name, topic, word in [("a", PORT, "Navy"), ("b", PORT, "Army"), ("c", COURT, "tariff")]:
        write(f"texts/{name}.txt", prose(rng, topic, word, 200))
    tags = ["DET", "NOUN", "VERB", "DET", "NOUN", "PUNCT"]
    for name in ("train", "dev"):
        lines = []
        for _ in range(30):
            tokens = prose(rng, rng.choice([PORT, COURT]), "navy", 1)[:-1].split()
            numbered = enumerate(zip([*tokens, "."], tags, strict=True), 1)
            lines += [
                "# a comment",
                *(f"{n}\t{w}\t_\t{t}" + "\t_" * 6 for n, (w, t) in numbered),
                "",
            ]
        write(f"{name}.conllu", "\n".join(lines))

    _, accuracies, *_, cosines = follow(blocks("Tagger features"))

    assert float(re.search(r"enriched: ([\d.]+)%", accuracies)[1]) > 95
    near, far = map(float, cosines.split())
    assert near > far
    expected = wordstitch.load("cased.model").vector("Navy")
    np.testing.assert_allclose(spacy.load("pipeline")("Navy")[0].vector, expected, atol=1e-4)


def test_novels_answer_a_question_on_marriage(follow, write):
    rng, table = random.Random(0), ["file\ttitle\tauthor-gender"]
    for number in range(12):
        gender, topic = [("F", FARM), ("M", COURT)][number % 2]
        ending = " They want to marry. It marred the day." if gender == "F" else " They married."
        write(f"novels/n{number}.txt", prose(rng, topic, "marriage", 170) + ending * 3)
        table.append(f"n{number}.txt\tNovel {number}\t{gender}")
    write("novels.tsv", "\n".join(table))

    _, forms, rates, sample, women, men, contrast, wanting, keywords = follow(
        blocks("How do women")
    )

    assert re.search(r"^marred +18 +6$", forms, re.MULTILINE)
    assert "marred" not in rates
    assert "Novel 1\n" not in sample
    assert women.splitlines()[1].split()[0] in FARM[0]
    assert men.splitlines()[1].split()[0] in COURT[0]
    assert "count is in F" in contrast
    assert "18 of 18" in wanting
    assert re.search(r"^(hay|writs) +[FM] ", keywords, re.MULTILINE)


def test_each_query_of_the_manual_finds_what_it_says(write):
    page = PAGE.with_name("queries.md").read_text(encoding="utf-8")
    tags = {"young": "ADJ", "old": "ADJ", "married": "VERB", "marry": "VERB"}
    lines = []
    for sentence in re.findall(r"\S.*?[.?]", re.search(r"^> (.*)", page, re.MULTILINE)[1]):
        for at, (word, gap) in enumerate(re.findall(r"(\w+|\S)( ?)", sentence), 1):
            labels = word.lower().replace("ladies", "lady"), tags.get(word, "X")
            cells = at, word, *labels, *"_____", "_" if gap else "SpaceAfter=No"
            lines.append("\t".join(map(str, cells)))
        lines.append("")
    model = wordstitch.learn(write("text.conllu", "\n".join(lines)), parts="vectors", dim=2)
    table = page[page.index("| query |") : page.index("- A match")]
    examples = re.findall(r"^\| `(.*?)` \| (.*?) \|", table, re.MULTILINE)
    assert len(examples) == table.count("\n| `") > 10
    for query, found in examples:
        assert ", ".join(model.lines(query.replace(r"\|", "|"))["word"]) == found, query


def test_the_commands_of_the_query_manual_run(follow, tmp_path):
    rng, rows = random.Random(0), []
    for year in range(1790, 2030, 4):
        subjects = "civil rights", "civil war", "tariff", "tariffs", "immigrant", "war", "peace"
        text = " ".join(prose(rng, PORT if year < 1900 else COURT, one, 6) for one in subjects)
        party = rng.choice(["Democratic", "Republican"])
        rows.append({"text": text, "year": year, "party": party, "president": f"P{year // 8}"})
    wordstitch.learn(rows, tmp_path / "sotu.model", dim=8)
    printed = follow(blocks("Asking", PAGE.with_name("queries.md")))
    for heading in ("# Comparing", "Contrasts"):
        printed += follow(blocks(heading, PAGE.with_name("comparing.md")))
    assert len(printed) == 14
    assert all(len(table.splitlines()) > 1 for table in printed)


def test_tei_novels_become_a_figure_a_table_and_a_citation(follow, write):
    rng = random.Random(0)
    for year in range(1840, 1920, 4):
        uses = [
            prose(rng, COURT, "gentleman" if year < 1875 or n == 0 else "man", 30)
            for n in (0, 1, 2)
        ]
        body = "".join(
            f"<div><head>Part {n}</head><p>{text}</p></div>" for n, text in enumerate(uses)
        )
        header = f"<fileDesc><sourceDesc><bibl><date>{year}</date></bibl></sourceDesc></fileDesc>"
        write(
            f"tei/{year}.xml",
            f"<TEI><teiHeader>{header}</teiHeader><text><body>{body}</body></text></TEI>",
        )
    write("hypotheses.txt", "gentleman")

    _, ranking, _, history, _ = follow(blocks("From TEI novels"))

    assert "Sampling unit: file." in ranking
    assert re.search(r"18 files, 0 of \d+ tested words changed in use, and 2 of \d+ in", ranking)
    assert "times rarer since 1880" in Path("gentleman.tex").read_text(encoding="utf-8")
    assert "1860..1879" in history
    assert "take files as independent" in Path("gentleman.svg").read_text(encoding="utf-8")
    keys = re.findall(r"^@\w+\{(\w+),", Path("wordstitch.bib").read_text("utf-8"), re.MULTILINE)
    assert {"wordstitch", "stratos2015", "besag1991"} <= set(keys)
    assert "klein2004" not in keys
