"""Running one reader on given bytes, whole or damaged."""

import random
from contextlib import suppress

from wordstitch import InputError
from wordstitch.readers.formats import FORMATS, InputOptions, format_of
from wordstitch.readers.options import InputFile
from wordstitch.readers.report import Report
from wordstitch.text.passage import Break

_made = {}


def _options(**given):
    """Checking the options takes longer than reading a sample, so each set is made once."""
    if repr(given) not in _made:
        _made[repr(given)] = InputOptions(**given)
    return _made[repr(given)]


class Read:
    """What a reader makes of a file."""

    def __init__(self, path, content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        report = Report()
        file = InputFile(path, path.name, _options(**options), report)
        self.passages = list(FORMATS[format_of(path)].read(file))
        self.skipped = {row["reason"]: row["count"] for row in report.skipped.rows()}
        self.noted = {row["reason"]: row["examples"] for row in report.noted.rows()}
        self.fields, self.texts = [], []
        for passage in self.passages:
            if passage.opens is Break.DOCUMENT:
                self.fields.append(passage.fields)
                self.texts.append("")
            self.texts[-1] += passage.text

    def column(self, name):
        return [fields.get(name) for fields in self.fields]


def damaged(content, rng):
    data = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        size = rng.randint(1, 40)
        match rng.randrange(5):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + size]
            case 2:
                data[at:at] = data[other : other + size]
            case _:
                data[at : at + 1] = rng.randbytes(1)
    return bytes(data)


def assert_survives_damage(path, content, count=200, damage=damaged, **options):
    """Each damaged copy gives a result or an `InputError`, and some give a result."""
    rng, results = random.Random(0), 0
    for _ in range(count):
        with suppress(InputError):
            Read(path, damage(content, rng), **options)
            results += 1
    assert results


def rearranged(content, rng):
    """Still well-formed, but with elements renamed and moved to where no schema allows them."""
    from lxml import etree

    root = etree.fromstring(content.encode())
    for _ in range(rng.randint(1, 6)):
        elements = list(root.iter())
        one, other = rng.choice(elements), rng.choice(elements)
        match rng.randrange(4):
            case 0:
                one.tag = other.tag
            case 1:
                one.attrib.clear()
                one.text = None
            case _ if one is not other and one not in other.iterancestors():
                other.append(one)
    return etree.tostring(root)
