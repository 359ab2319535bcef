"""Run this file after changing an option: it writes `wordstitch/keywords.py`."""

import types
import typing
from pathlib import Path

import wordstitch
from wordstitch.change.options import ChangeOptions, KeywordOptions
from wordstitch.corpus.dividing import FrequencyOptions, PeriodOptions
from wordstitch.grammar.options import ParseOptions
from wordstitch.learning.options import LearnOptions
from wordstitch.parallel.options import RunOptions
from wordstitch.readers.formats import InputOptions
from wordstitch.readers.options import NewTextOptions
from wordstitch.roles.options import RoleOptions, TextOptions
from wordstitch.selection import SketchOptions, UseOptions

TARGET = Path(wordstitch.__file__).with_name("keywords.py")
CALLS = {
    "Learn": list(LearnOptions.groups().values()),
    "Add": [InputOptions, RunOptions],
    "Embed": [InputOptions, NewTextOptions],
    "Parse": [InputOptions, ParseOptions],
    "Use": [UseOptions],
    "Sketch": [SketchOptions],
    "Frequency": [FrequencyOptions],
    "Keyword": [KeywordOptions],
    "Period": [PeriodOptions],
    "Change": [ChangeOptions],
    "Role": [RoleOptions],
    "Label": [TextOptions],
}
HEAD = '''"""The keywords of the public calls, for editors and type checkers.

`tests/write_keywords.py` writes this file from the dataclasses that make the flags.
"""

import os
from collections.abc import Sequence
from typing import Literal, TypedDict

'''


def spelled(hint):
    if typing.get_origin(hint) in (types.UnionType, typing.Union):
        return " | ".join(map(spelled, typing.get_args(hint)))
    if typing.get_origin(hint) is typing.Literal:
        return f"Literal[{', '.join(map(repr, typing.get_args(hint)))}]"
    if typing.get_origin(hint) is tuple:
        one = spelled(typing.get_args(hint)[0])
        return f"{one} | Sequence[{one}]"
    return {Path: "str | os.PathLike[str]", types.NoneType: "None"}.get(hint, hint.__name__)


def source():
    lines = [HEAD]
    for call, groups in CALLS.items():
        lines.append(f"class {call}Keywords(TypedDict, total=False):")
        for group in groups:
            hints = typing.get_type_hints(group)
            for name in group.names():
                listed = "Sequence[str | float] | " * (name in group.LISTS)
                lines.append(f"    {name}: {listed}{spelled(hints[name])}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    import subprocess
    import sys

    TARGET.write_text(source(), encoding="utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", TARGET], check=True)
