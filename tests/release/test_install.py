"""The package as users get it, run from outside the checkout, with this environment's libraries."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import topical_documents

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.slow


def run_command(*command, directory, **variables):
    outcome = subprocess.run(
        command, cwd=directory, env=os.environ | variables, capture_output=True, encoding="utf-8"
    )
    assert outcome.returncode == 0, outcome.stderr
    return outcome.stdout


def install_package(requirement, directory):
    """Install into `directory/site`, and return a function that runs the installed command."""
    site = directory / "site"
    options = "--no-deps", "--no-index", "--no-build-isolation", "--target", site
    run_command(sys.executable, "-m", "pip", "install", *options, requirement, directory=directory)
    assert (site / "wordstitch/py.typed").exists()
    settings = {"directory": directory, "PYTHONPATH": str(site)}
    script = "import wordstitch; print(wordstitch.__file__)"
    assert str(site) in run_command(sys.executable, "-c", script, **settings)
    return lambda *arguments: run_command(site / "bin/wordstitch", *arguments, **settings)


def test_wheel_installs_and_runs_demo(tmp_path):
    build = sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", ROOT
    run_command(*build, directory=tmp_path)
    (wheel,) = tmp_path.glob("dist/*.whl")
    tour = install_package(wheel, tmp_path)("demo")
    assert all(word in tour for word in ("freedom", "railway", "spanish", "Lincoln"))


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_url_installs_and_learns_model(tmp_path, write):
    """The repository is a new one, so that uncommitted changes are tested too."""
    repository = tmp_path / "repository"
    shutil.copytree(ROOT / "src", repository / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes"):
        shutil.copy(ROOT / name, repository)
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.org"
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]):
        run_command("git", *arguments, directory=repository)
    run_wordstitch = install_package(f"git+{repository.as_uri()}", tmp_path)
    write("text.txt", "\n\n".join(document["text"] for document in topical_documents()))
    run_wordstitch("learn", "text.txt", "--parts", "vectors", "--dim", "12", "-o", "model")
    _, nearest = run_wordstitch("similar", "model", "cow", "--top", "1").splitlines()
    assert nearest.split()[0] in ("goat", "sheep", "horse")
