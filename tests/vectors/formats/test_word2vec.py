import gzip

import numpy as np
import pytest
from peer_support import import_gensim, needs_peers

from wordstitch import InputError
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.vectors.formats.word2vec import read_word2vec


@pytest.mark.slow
@needs_peers
@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.bin.gz", "glove.txt"])
def test_reads_what_gensim_writes(tmp_path, name):
    vectors = np.random.default_rng(0).standard_normal((4, 300), np.float32)
    written = import_gensim().KeyedVectors(300)
    written.add_vectors(["Café", "007", "café", "猫"], vectors)
    path = tmp_path / name
    written.save_word2vec_format(str(path), binary="bin" in name, write_header="glove" not in name)
    space = read_word2vec(path, Tokenizer())
    assert space.vocabulary.words.to_list() == ["café", "007", "猫"]
    np.testing.assert_array_equal(space.vectors, vectors[[0, 1, 3]])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"", "no vectors"),
        ("v.txt", b"3 2\na 1 2\nb 3 4\n", "promises 3 words and holds 2"),
        ("v.txt", b"2 2\na 1 2\nb 3\n", "line 3"),
        ("v.txt", b"a 1 2\nb nan 4\n", "'b' is not finite"),
        ("v.txt", b"Some plain prose.\n", "line 1"),
        ("v.gz", gzip.compress(b"a 1 2\n" * 99, mtime=0)[:-12], "truncated"),
    ],
)
def test_faults_are_named(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_word2vec(write(name, content), Tokenizer())
