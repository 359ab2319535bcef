"""No command replaces an input, a model's source file, or a file that the user did not name."""

import os
import shutil
from pathlib import Path

import polars as pl
import pytest
from support import contents, needs_posix, topical_documents

import wordstitch
import wordstitch.web
from wordstitch import OptionError


@pytest.fixture(scope="module")
def project_template(tmp_path_factory):
    directory = tmp_path_factory.mktemp("project")
    pl.DataFrame(topical_documents(240)).write_csv(directory / "corpus.csv")
    (directory / "about.csv").write_text("id,place\nd1,Leeds\n")
    (directory / "phrases.csv").write_text("the goat\n")
    (directory / "list.csv").write_text("cow\nship\n")
    options = {"metadata": directory / "about.csv", "phrases": directory / "phrases.csv"}
    wordstitch.learn(directory / "corpus.csv", directory / "m", dim=6, parts="grammar", **options)
    return directory


@pytest.fixture
def project(project_template, tmp_path, monkeypatch):
    """A moved copy of a model and its sources, as the working directory."""
    monkeypatch.chdir(shutil.copytree(project_template, tmp_path / "project"))
    return Path.cwd()


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "words m -o corpus.csv",
        "info m -o ../project/corpus.csv",
        "lines m cow -o about.csv",
        "similar m cow -o phrases.csv",
        "lines m @list.csv -o list.csv",
        "lines m hay --near @list.csv -o list.csv",
        "changes m --words list.csv -o list.csv",
        "parse m list.csv --input-format text -o list.csv",
        "export m --to glove -o corpus.csv",
        "report m cow -o corpus.csv",
        "annotate m --pick 1 -o corpus.csv",
    ],
)
def test_command_refuses_an_input_or_source_as_output_unless_forced(project, run, command):
    before = contents(project)
    outcome = run(*command.split())
    assert (outcome.status, contents(project)) == (2, before)
    assert "--force" in outcome.err
    assert run(*command.split(), "--force").status == 0
    assert contents(project) != before


@needs_posix
@pytest.mark.parametrize("alias", [os.rename, os.link, os.symlink, shutil.copy])
def test_source_is_recognised_under_another_name(project, run, alias):
    alias("corpus.csv", "final.csv")
    assert "source file" in run("words", "m", "-o", "final.csv").err


def test_source_is_recognised_after_an_edit_and_through_a_derived_model(project, run):
    assert run("learn", "m", "-o", "derived", "--parts", "vectors").status == 0
    shutil.copy("about.csv", "renamed.csv")
    Path("corpus.csv").write_text("text\nedited since\n")
    for name in ("corpus.csv", "renamed.csv"):
        assert "source file" in run("words", "derived", "-o", name).err


@pytest.mark.parametrize("name", ["list.csv", "results/corpus.csv"])
def test_named_output_is_replaced_on_every_run(project, run, name):
    for top in (1, 2):
        assert run("words", "m", "--top", top, "-o", name).status == 0
        assert len(pl.read_csv(name)) == top


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "derived_name"),
    [
        ("export {} --to npy -o targets.npy", "targets.words.txt"),
        ("export {} --to projector -o out", "out/metadata.tsv"),
        ("export {} --to link-grammar -o out", "out/4.0.dict"),
        ("embed {} list.csv --input-format text -o rows.npy", "rows.tokens.txt"),
    ],
)
def test_derived_file_is_replaced_only_if_wordstitch_wrote_it(
    project, run, write, command, derived_name
):
    derived = write(f"project/{derived_name}", "the user's own")
    before = contents(project)
    outcome = run(*command.format("m").split())
    assert (outcome.status, contents(project)) == (2, before)
    assert derived.name in outcome.err
    assert run(*command.format("m").split(), "--force").status == 0
    first_content = derived.read_bytes()
    wordstitch.learn(topical_documents(240, seed=1), "other", dim=4, parts="grammar")
    Path("list.csv").write_text("hay\n")
    assert run(*command.format("other").split()).status == 0
    assert derived.read_bytes() != first_content
    derived.write_bytes(derived.read_bytes() + b"a correction\n")
    assert run(*command.format("other").split()).status == 2


def test_python_calls_apply_the_same_policy(project):
    model = wordstitch.load("m")
    with pytest.raises(OptionError, match="source file"):
        model.export("glove", "corpus.csv")
    with pytest.raises(OptionError, match="source file"):
        wordstitch.web.report(model, "corpus.csv")
    model.export("glove", "corpus.csv", force=True)
    assert len(Path("corpus.csv").read_text().splitlines()) == len(model.words())


def test_swell_keeps_a_users_file_that_has_one_of_its_default_names(project, run, write):
    write("project/text.txt", "\nDOCSTART-X-0\n".join(row["text"] for row in topical_documents(30)))
    own = write("project/Output_Files/eigenDictLSATermDoc", "the user's own")
    command = "swell unlab-train unlab-train-file:text.txt algorithm:LSA:TermDoc hidden-state:3"
    assert (run(*command.split()).status, own.read_text()) == (2, "the user's own")
    assert run(*command.split(), "--force").status == 0
    assert run(*command.replace("state:3", "state:2").split()).status == 0
