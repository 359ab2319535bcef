import random
from typing import NamedTuple

import pytest
from support import corpus_of

import wordstitch


class Token(NamedTuple):
    word: str
    paragraph: int
    document: int


@pytest.fixture(scope="session")
def tokens():
    """Twelve documents of three paragraphs each."""
    rng = random.Random(0)
    return [
        Token(word, paragraph, paragraph // 3)
        for paragraph in range(36)
        for word in [
            "ant",
            *rng.choices(["ant", "bee", "cat", "dog", "eel", ","], k=paragraph % 17),
        ]
    ]


@pytest.fixture(scope="session")
def corpus(tokens, tmp_path_factory):
    paragraphs = [" ".join(t.word for t in tokens if t.paragraph == n) for n in range(36)]
    texts = ["\n\n".join(paragraphs[first : first + 3]) for first in range(0, 36, 3)]
    path = tmp_path_factory.mktemp("query") / "model"
    return corpus_of(wordstitch.learn(texts, path, parts="vectors", dim=2))


@pytest.fixture(scope="session")
def around(tokens):
    """The positions within `window` of a span, in its paragraph, without the span itself."""

    def positions(start, stop, window):
        return [
            at
            for at, token in enumerate(tokens)
            if token.paragraph == tokens[start].paragraph
            and (start - window <= at < start or stop <= at < stop + window)
        ]

    return positions
