"""Seeded damage to the samples of formats that are made of lines."""

import random
import re

from wordstitch import InputError
from wordstitch.readers.formats import InputOptions
from wordstitch.readers.reading import Reading
from wordstitch.text.options import TokenOptions
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.text.tokens import encode_passages

_SCRAPS = [*'\t\n <>/"=#-_.:*%@[]&{\\019é\u0663\u2028\x15\0', "\n\n", "9" * 30, "-->", "&#0;"]


def damaged(sample, rng):
    text = sample
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        stop = start + rng.choice([0, 1, 1, 5, 40])
        scrap = rng.choice([rng.choice(_SCRAPS), "", text[start:stop] * 2])
        text = text[:start] + scrap + text[stop:]
    data = text.encode()
    return data[: rng.randrange(len(data) + 1)] if rng.random() < 0.2 else data


def assert_survives_damage(path, sample, format, copies=30):
    """Each copy gives tokens, or an `InputError` with the file and, if it is text, the line."""
    rng, tokenizer, read = random.Random(0), Tokenizer(TokenOptions()), 0
    for _ in range(copies):
        path.write_bytes(damaged(sample, rng))
        reading = Reading(iter([path]), InputOptions(input_format=format), tokenizer)
        try:
            for batch in reading.batches():
                if batch[0].tokens is not None:
                    forms = encode_passages(batch, tokenizer).forms()
                    assert forms == [token for passage in batch for token in passage.tokens]
            read += 1
        except InputError as error:
            assert re.search(rf"{path.name}(, line \d+: |:\d+| is not utf-8)", str(error))
    assert 0 < read < copies
