import sys

import numpy as np
import pytest
from peer_support import needs_peers

from benchmarks import peers


@pytest.mark.slow
@needs_peers
def test_import_peer_runs_pinned_version_under_older_python():
    metadata = peers.import_peer("gensim", "importlib.metadata")
    assert f"gensim=={metadata.version('gensim')}" == peers.REQUIREMENTS["gensim"]
    assert peers.import_peer("gensim", "sysconfig").get_python_version() in peers.PYTHON_VERSIONS


@needs_peers
def test_proxy_survives_peer_output_and_exceptions():
    builtins = peers.import_peer("gensim", "builtins")
    assert builtins.print("output of the peer", flush=True) is None
    with pytest.raises(peers.PeerError, match="ValueError: invalid literal"):
        builtins.int("x")
    assert builtins.sum(np.arange(4)) == 6


@needs_peers
def test_proxy_resolves_relative_paths_like_caller(tmp_path, monkeypatch):
    os_path = peers.import_peer("gensim", "os.path")
    monkeypatch.chdir(tmp_path)
    assert os_path.samefile(".", tmp_path)


@pytest.mark.parametrize("interpreter", [sys.executable, "no-such-python"], ids=["new", "missing"])
def test_install_peer_without_older_interpreter_names_variable(monkeypatch, interpreter):
    monkeypatch.setenv(peers.INTERPRETER_VARIABLE, interpreter)
    monkeypatch.setattr(peers, "find_interpreter", peers.find_interpreter.__wrapped__)
    with pytest.raises(peers.PeerError, match=peers.INTERPRETER_VARIABLE):
        peers.install_peer("gensim")
