"""Versions: of this release, of older models, and of the pinned dependencies."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import wordstitch
from wordstitch.citing import identify_release

ROOT = Path(__file__).parents[2]
SAMPLES = Path(__file__).parent


def test_citation_file_has_package_version():
    citation = (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    assert re.findall(r"^version: (.*)$", citation, re.MULTILINE) == [wordstitch.__version__]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("stored/format-1/model", "0.1.0+0a1db14"),
        ("stored/format-1-numbers/*", "0.1.0+0a1db14"),
        ("stored/format-1-taught/model", "0.1.0+f7311aa"),
        ("stored-f7311aa/*", "0.1.0+f7311aa"),
        ("stored-roles/version-2/*", "0.1.0+f7311aa"),
    ],
)
def test_identify_release_tells_older_formats_apart(pattern, expected):
    manifests = [json.loads(path.read_bytes()) for path in SAMPLES.glob(f"{pattern}/manifest.json")]
    assert set(map(identify_release, manifests)) == {expected}


def test_info_and_cite_name_release_that_learned_model(run, topical_model, tmp_path):
    wordstitch.load(SAMPLES / "stored/format-1/model").save(tmp_path / "copy")
    assert "0.1.0+0a1db14" in run("info", tmp_path / "copy").out
    assert "model learned with 0.1.0+0a1db14" in run("cite", tmp_path / "copy").out
    assert topical_model.info()["wordstitch"] == wordstitch.__version__
    assert "learned with" not in topical_model.cite()


def test_constraints_pin_every_dependency_and_name_no_index():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+", line)] == []
    pins = {canonicalize_name(line.split("==")[0]): line.split("==")[1] for line in lines}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for requirement in map(Requirement, group):
            name = canonicalize_name(requirement.name)
            if name not in ("wordstitch", "pip"):
                assert name in pins, "Run `make constraints`."
                assert pins[name] in requirement.specifier, "Run `make constraints`."
