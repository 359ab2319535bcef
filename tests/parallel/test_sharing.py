import pickle
import sys

import numpy as np

from wordstitch.parallel import sharing


def test_a_mapped_array_travels_by_name_and_any_other_as_a_new_file(tmp_path):
    (sent := tmp_path / "sent").mkdir()
    np.save(tmp_path / "stored.npy", values := np.arange(100_000))
    mapped = np.asarray(np.load(tmp_path / "stored.npy", mmap_mode="r"))
    packed = sharing.pack(mapped[500:], sent, tmp_path)
    assert not [*sent.iterdir()]
    np.testing.assert_array_equal(pickle.loads(packed), values[500:])
    for array, shared in ((values, tmp_path), (mapped[::2], tmp_path), (mapped, sent)):
        packed = sharing.pack(array, sent, shared)
        assert len(packed) < 2000
        np.testing.assert_array_equal(pickle.loads(packed), array)
    assert len([*sent.iterdir()]) == 3


def test_pieces_are_joined_in_a_file_that_goes_with_its_last_view(tmp_path):
    values = np.arange(12.0).reshape(6, 2)
    parts = enumerate(np.split(values, [2, 2]))
    pieces = [sharing.StoredArray.written(part, tmp_path / str(n)) for n, part in parts]
    whole, offsets = sharing.reserve(pieces, tmp_path)
    sharing.copy_into([(piece, whole.path, at) for piece, at in zip(pieces, offsets, strict=True)])
    tail = sharing.borrowed(whole)[1:]
    assert tail.tolist() == values[1:].tolist()
    assert whole.path.exists()
    del tail
    assert not whole.path.exists() or sys.platform == "win32"
