import datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import reported

from wordstitch.corpus.build.dating import date_documents
from wordstitch.corpus.dates import Date, DateStyle, date_in_name, format_date, parse_date
from wordstitch.readers.formats import InputOptions
from wordstitch.readers.report import Report
from wordstitch.web.periods import even_periods

MARCH_4 = Date(1861, 3, 4)


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (
            Date(1861),
            [
                "1861",
                "1861.0",
                " 1861 ",
                "1,861",
                "03/04/1861",
                "c. 1861",
                "4. März 1861",
                "1861/2",
            ],
        ),
        (Date(1861, 3), ["1861-03", "1861 - 03", "March 1861", "3/1861", "1861/3"]),
        (MARCH_4, ["1861-03-04", "4 March 1861", "Mar. 4th, 1861", "18610304", "4-Mar-1861"]),
        (
            MARCH_4,
            [
                "1861-03-04T12:30:00Z",
                "1861-03-04 00:00:00+01:00",
                "1861年3月4日",
                "18610304T120000Z",
                "1861-03-04 12:00 GMT+0100",
            ],
        ),
        (Date(1861, 3, 25), ["25/03/1861", "3/25/1861", "25.3.1861", "3/25/1861 1:05 PM"]),
        (Date(1861, 2), ["1861-02-30"]),
        (Date(), ["n.d.", "4/3/61", "4-Mar-61", "", "44000", "1865 1861", "5th century BC"]),
        (
            Date(1861),
            ["1861-1865", "1861–65", "1861 to 1865", "[1861-62]", "1861-03-04/1865-04-15"],
        ),
        (Date(1850), ["1850s", "the 1850's", "early 1850s"]),
        (Date(1604), ["1604/05", "1604/5"]),
        (Date(2008, 9), ["2008-09"]),
        (Date(61), ["61", "0061", "AD 61", "61 CE", "61.0"]),
        (Date(-430), ["-430", "−430", "-0430", "430 BC", "c. 430 B.C.E.", "430-404 BC", "-430.0"]),
        (Date(-44, 3, 15), ["-0044-03-15", "15 March 44 BC"]),
    ],
)
def test_spellings(expected, spellings):
    assert {text: parse_date(text) for text in spellings} == dict.fromkeys(spellings, expected)


def test_file_names():
    assert date_in_name("1861-Lincoln-1.txt") == Date(1861)
    assert date_in_name("ARG_01_1861-2.txt") == Date(1861)
    assert date_in_name("speech_1861-03-04.txt") == date_in_name("a18610304.txt") == MARCH_4
    assert date_in_name("0042.txt") == date_in_name("1861 no 1065.txt") == Date()
    assert date_in_name("letters_1861-1865.txt") == Date(1861)


@given(st.dates(datetime.date(1000, 1, 1), datetime.date(2100, 1, 1)))
def test_no_part_is_ever_wrong(date):
    for pattern in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %B %Y", "%a, %b %d, %Y", "%Y%m%d"):
        found = parse_date(date.strftime(pattern))
        assert found.year == date.year
        assert found[1:] in ((None, None), (date.month, date.day))


@given(st.text(st.sampled_from("0123456789-/., :TMarch٣²"), max_size=24))
def test_any_text_gives_a_calendar_date_or_nothing(text):
    for year, month, day in (parse_date(text), date_in_name(text)):
        assert datetime.date(400 + (year or 0) % 400, month or 1, day or 1)
        assert (year is not None or not month) and (month or not day)


def test_undated_documents_are_kept_and_reported(learn):
    model = learn(
        [{"date": date, "text": f"a {date}"} for date in ["n.d.", "4/3/61", 1861.0, None]]
    )
    assert model.documents()["year"].to_list() == [None, None, 1861, None]
    assert reported(model, "noted") == {"undated documents": 3}


def test_dates_that_lose_something_are_reported(learn):
    model = learn([{"date": date, "text": f"a {date}"} for date in ["03/04/1861", "04/04/1861"]])
    assert [row["examples"] for row in model.info()["noted"]] == [["03/04/1861"]]
    day_counts = learn([{"date": date, "text": f"a {date}"} for date in [1861, 12_000, 44_000]])
    assert reported(day_counts, "noted") == {"undated documents": 3}


def test_a_date_in_three_columns(learn):
    model = learn([{"year": 1861, "month": "March", "day": 4, "text": "a b"}])
    assert model.lines("a")["date"].to_list() == ["1861-03-04"]


@pytest.mark.parametrize(
    ("column", "options", "expected", "note"),
    [
        ("03/04/2020 25/04/2020", {}, "2020-04-03 2020-04-25", None),
        ("03/04/2020 04/25/2020", {}, "2020-03-04 2020-04-25", None),
        ("03.04.2020", {"date_order": "dmy"}, "2020-04-03", None),
        ("03/04/2020 25/04/2020", {"date_order": "mdy"}, "2020-03-04 2020", "not in --date-order"),
        ("03/04/2020 25/04/2020 04/26/2020", {}, "2020 2020-04-25 2020-04-26", "give --date-order"),
        ("2008-09 2011-12 2012-13 1604/05", {}, "2008 2011 2012 1604", "first year"),
        ("2008-09 2009-10", {}, "2008 2009", "first year"),
        ("2008-09 2008-10 2009-10", {}, "2008-09 2008-10 2009-10", None),
        ("2008/09 2008/10", {}, "2008-09 2008-10", None),
        ("1850s 1861", {}, "1850 1861", "first year"),
        ("-430 -399 65 120", {}, "-430 -399 65 120", None),
        ("0 1 2 40", {}, "0 1 2 40", None),
        ("1861 1862 63", {}, "1861 1862 63", "one or two digits"),
        ("4.März.1861", {}, "1861", "--language"),
    ],
)
def test_a_column_settles_what_one_date_cannot(column, options, expected, note):
    report = Report()
    fields = pl.DataFrame({"id": column.split(), "date": column.split()})
    dated = date_documents(fields, InputOptions(**options), None, report)
    assert [format_date(*row) for row in dated.select(Date._fields).rows()] == expected.split()
    assert [note in reason for reason in report.noted.entries] == [True] * bool(note)


@pytest.mark.parametrize(
    ("language", "written", "month"),
    [
        ("de", "4. März 1861", 3),
        ("de", "4 March 1861", 3),
        ("fr", "4 FEVRIER 1861", 2),
        ("fr", "4 juil. 1861", 7),
        ("pt-BR", "4 de março de 1861", 3),
        ("ru", "4 марта 1861 г.", 3),
        ("pl", "4 listopada 1861", 11),
        ("hr", "4. listopada 1861.", 10),
        ("tr", "4 MAYIS 1861", 5),
        ("hu", "1861. március 4.", 3),
        ("vi", "4 tháng 11, 1861", 11),
        ("ko", "1861년 3월 4일", 3),
        ("zxx", "4 March 1861", 3),
    ],
)
def test_month_names_of_a_language(language, written, month):
    assert parse_date(written, DateStyle(language=language)) == Date(1861, month, 4)


def test_years_below_one_make_periods(learn):
    model = learn([{"date": date, "text": "a b"} for date in [-430, -399, -1, 0, 65, None]])
    assert (model.info()["first_date"], model.info()["last_date"]) == ("-430", "65")
    periods = model.periods(width=250)
    assert periods.select("period", "documents").rows() == [("-430..-181", 2), ("-180..65", 3)]
    assert model.periods(periods=periods["period"].to_list()).equals(periods)
    assert model.periods(periods="-1,0")["documents"].to_list() == [1, 1]
    assert even_periods(model.info()) == {"width": 20}
    assert even_periods({"first_date": "-9999-03", "last_date": "2200"}) == {"width": 500}
