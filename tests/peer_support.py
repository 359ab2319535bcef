"""What tests need to compare with a peer. `benchmarks/peers` runs it under an older Python."""

import pytest

from benchmarks.peers import MISSING_INTERPRETER, find_interpreter, import_peer

needs_peers = pytest.mark.skipif(find_interpreter() is None, reason=MISSING_INTERPRETER)


def import_gensim():
    return import_peer("gensim", "gensim.models")


def import_crfsuite():
    return import_peer("python-crfsuite", "pycrfsuite")
