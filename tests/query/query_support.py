"""Helpers that the query tests share."""

from pathlib import Path

from wordstitch.errors import collecting_warnings

CASES_DIRECTORY = Path(__file__).with_name("cases")


def list_matches(model, query):
    return model.lines(query, top=0)["word"].to_list()


def list_warnings(model, query):
    with collecting_warnings() as messages:
        model.count(query)
    return messages


def drop_nested_spans(spans):
    return [
        (start, stop)
        for start, stop in spans
        if sum(other_start <= start and stop <= other_stop for other_start, other_stop in spans)
        == 1
    ]
