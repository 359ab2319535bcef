import gc
import json
from dataclasses import dataclass
from functools import partial

import pytest
from hypothesis import settings
from support import topical_documents

import wordstitch
from wordstitch.cli.app import main
from wordstitch.parallel.workers import start_workers

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolate_state_directory(tmp_path_factory):
    """Keeps the record of written outputs out of the user's own state directory."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="module", autouse=True)
def freeze_heap():
    """Every `learn` collects garbage, which would visit all that earlier tests imported."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def topical_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("topical") / "model"
    documents = [*topical_documents(), {"text": "A heron, a heron, a heron!"}]
    return wordstitch.learn(documents, path, dim=12, min_count=5, parts="vectors")


@pytest.fixture(scope="session")
def workers():
    with start_workers(2) as pool:
        yield pool


@pytest.fixture
def learn():
    """`wordstitch.learn` for tests that need only the corpus and its vectors."""
    return partial(wordstitch.learn, parts="vectors")


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file under the test's folder, and returns its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(capsys):
    """Runs the command line in this process."""

    def run_command(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run_command
