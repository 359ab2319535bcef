import ast
import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pytest
from write_keywords import TARGET, source

PROGRAM = """
import wordstitch
from wordstitch import roles
model = wordstitch.learn("a", dim=3, parts=["vectors"], metadata="a.csv", method="lr-mvl")
model.changes(width=10, periods=["1900..1910", 1920], top=3)
wordstitch.learn("a", dimm=3)  # wrong
model.changes(width="ten")  # wrong
model.lines("a", nearr="b")  # wrong
wordstitch.learn("a", method="word2vec")  # wrong
roles.train("a", units="many")  # wrong
"""


def test_the_keywords_are_those_of_the_flags():
    """If not, run `python tests/write_keywords.py`."""
    assert ast.dump(ast.parse(TARGET.read_bytes())) == ast.dump(ast.parse(source()))


@pytest.mark.slow
@pytest.mark.skipif(not importlib.util.find_spec("mypy"), reason="needs mypy")
def test_a_wrong_option_is_a_type_error(write):
    command = [sys.executable, "-m", "mypy", write("program.py", PROGRAM)]
    found = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[1])
    wrong = [str(n) for n, line in enumerate(PROGRAM.split("\n"), 1) if line.endswith("wrong")]
    assert re.findall(r"program\.py:(\d+): error", found.stdout) == wrong
