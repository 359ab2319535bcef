"""Seeded random strings through the parsers: each gives a sound result or a WordstitchError."""

import datetime
import math
import random
from collections import Counter
from contextlib import suppress

import pytest

from wordstitch import WordstitchError
from wordstitch.corpus.dates import date_in_name, month_number, parse_date
from wordstitch.counts.ngram_files import read_ngrams
from wordstitch.evaluation.analogies import read_questions
from wordstitch.evaluation.plausibility import read_links
from wordstitch.evaluation.senses import read_uses
from wordstitch.evaluation.similarity import read_pairs
from wordstitch.evaluation.substitution import read_items
from wordstitch.slots.queries import Cloze, read_query
from wordstitch.text.options import TokenOptions
from wordstitch.text.tokenizer import Tokenizer

ODD = [
    *" \t\n,;:./-_=#\"'[]{}", "", "..", "0", "-1", "007", "1e999", "nan", "inf", "9" * 25,
    "²", "٣", "١٨٦١", "１２", "İ", "ß", "猫", "😀", "\u00a0", "\u00ad", "\u0301",
    "\u200b", "\u2028",
]  # fmt: skip
TOKENIZER = Tokenizer(TokenOptions())


def mutations(examples, count):
    """The examples, with up to three stretches of each replaced by something odd or misplaced."""
    rng = random.Random(0)
    for _ in range(count):
        text = rng.choice(examples)
        for _ in range(rng.randint(0, 3)):
            start = rng.randint(0, len(text))
            misplaced = rng.choice(examples)[-rng.randint(1, 5) :]
            piece = rng.choice(ODD) if rng.random() < 0.8 else misplaced
            text = text[:start] + piece + text[start + rng.choice([0, 0, 1, 2, 4]) :]
        yield text


def accepted(parse, texts):
    """Each text that parses, with its result. Both outcomes must be common, or little is tested."""
    texts, results = list(texts), []
    for text in texts:
        try:
            with suppress(WordstitchError):
                results.append((text, parse(text)))
        except Exception as error:
            error.add_note(f"The input was {text!r}")
            raise
    assert 0.05 < len(results) / len(texts) < 0.95
    return results


@pytest.mark.parametrize("parse", [parse_date, date_in_name])
def test_a_date_is_in_the_calendar_and_has_no_gaps(parse):
    examples = ["1861-03-04T12:00Z", "Mar. 4th, 1861", "25/03/1861", "18610304", "1861.0", "n.d."]
    dates = [parse(text) for text in mutations(examples, 10_000)]
    for date in dates:
        known = [part for part in date if part is not None]
        assert list(date[: len(known)]) == known
        year, month, day = [*known, 1, 1, 1][:3]
        assert -9999 <= year <= 2200
        assert datetime.date(year if year > 0 else 400 + year % 400, month, day)
    assert {date.count(None) for date in dates} == {0, 1, 2, 3}


def test_a_written_date_is_never_read_as_another():
    rng = random.Random(0)
    styles = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %B %Y", "%a, %d %b %Y 09:30 GMT"]
    for _ in range(3000):
        day = datetime.date(1500, 1, 1) + datetime.timedelta(rng.randrange(200_000))
        read = parse_date(day.strftime(rng.choice(styles)))
        assert read in [(day.year, day.month, day.day), (day.year, None, None)]


def test_a_month_cell_is_a_small_number_or_nothing():
    numbers = {month_number(text) for text in mutations(["3", "12.0", "March"], 3000)}
    assert {None, 3, 12} <= numbers <= {None, *range(100)}


@pytest.mark.filterwarnings("ignore::wordstitch.WordstitchWarning")
def test_periods_hold_documents_and_their_names_can_be_typed_back(topical_model):
    def periods(text):
        return topical_model.periods(periods=text)

    examples = ["1850..1859,1870..1879", "1855", "1850-01..1860-12, 1861..1900"]
    for _, rows in accepted(periods, mutations(examples, 400)):
        assert rows["documents"].min() > 0
        assert periods(",".join(rows["period"])).equals(rows)


@pytest.mark.slow
def test_a_slot_query_is_whole_contexts_or_a_gap_beside_words():
    def read(text):
        return read_query(text, TOKENIZER)

    examples = ["nsubj=dog pp:with=teeth", "the dog ___ the man", "It ran. A [big] dog! Go", "_ a"]
    for text, query in accepted(read, mutations(examples, 1000)):
        if isinstance(query, Cloze):
            assert all(query.gap(n, []).words for n in range(len(query.places))), text
        else:
            assert "".join("".join(map("=".join, query)).split()) == "".join(text.split())
            assert all(relation and word.strip() for relation, word in query), text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("read", "line"),
    [
        (read_pairs, "cow\tgoat\t7.5"),
        (read_questions, "cow hay ship coal"),
        (read_links, "eats\tcow\tnsubj\t7.5"),
        (read_items, "cow.n\t1\t1\tthe cow eats\tgoat:2;sheep:1"),
        (read_uses, "cow.n\t1\tcow\t4\t7\tthe cow eats\ta/4 b/2"),
        (read_uses, '{"lemma": "cow", "text": "the cow eats", "span": [4, 7], "cluster": 0}'),
    ],
)
def test_a_gold_file_loses_no_line_in_silence(read, line, write):
    def read_after_a_good_line(text):
        return read(write("gold.txt", f"{line}\n{text}\n"))

    for text, rows in accepted(read_after_a_good_line, mutations([line], 500)):
        lines = [row for row in text.split("\n") if row.strip() and row[0] not in "#:"]
        assert len(rows) >= 1 + sum(any(map(str.isalpha, row)) for row in lines), text
        assert all(math.isfinite(getattr(row, "rating", 0)) for row in rows), text


@pytest.mark.slow
@pytest.mark.parametrize(
    "line", ["the cow eats 12", "the cow eats\t1900\t12\t3", "the cow eats\t1900,5,1\t1901,7,2"]
)
def test_an_odd_ngram_row_leaves_the_others_whole(line, write, workers):
    def read(text):
        good = line.replace("cow", "ox")
        path = write("counts.txt", f"{good}\n{good}\n{text}\n{good}\n")
        return read_ngrams([path], "utf-8", TOKENIZER, None, workers)

    for text, ngrams in accepted(read, mutations([line], 80)):
        totals = Counter()
        for middle, count in zip(ngrams.ids[1], ngrams.counts, strict=True):
            totals[ngrams.types[int(middle)]] += count
        assert totals["ox"] == 36, text
        assert all(0 < count < math.inf for count in totals.values()), text
