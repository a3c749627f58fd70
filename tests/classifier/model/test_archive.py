import mmap
from zipfile import BadZipFile

import numpy as np
import pytest

from classifier.model.archive import read_arrays, write_arrays

LARGE = np.arange(600_000, dtype=np.float32)
ARRAYS = {"a": np.arange(3), "of/large": LARGE, "empty": np.zeros((0, 4)), "by column": LARGE.reshape(-1, 3).T}


def is_mapped(array):
    while isinstance(array, np.ndarray):
        array = array.base
    return isinstance(array, memoryview) and isinstance(array.obj, mmap.mmap)


@pytest.fixture
def path(tmp_path):
    with (tmp_path / "arrays.npz").open("wb") as file:
        write_arrays(file, ARRAYS)
    return tmp_path / "arrays.npz"


def read(path):
    with path.open("rb") as file:
        return read_arrays(file)


def test_large_arrays_are_mapped_aligned_and_outlast_their_file(path):
    arrays = read(path)
    path.unlink()
    np.testing.assert_equal(arrays, ARRAYS)
    assert [name for name, array in arrays.items() if is_mapped(array)] == ["of/large", "by column"]
    assert all(array.flags.aligned for array in arrays.values())


def test_numpy_reads_the_archive_and_one_of_its_own_is_read(path):
    np.testing.assert_equal(dict(np.load(path)), ARRAYS)
    np.savez(path, **ARRAYS)
    np.testing.assert_equal(read(path), ARRAYS)
    assert all(array.flags.aligned for array in read(path).values())


def test_writing_to_an_array_leaves_the_file_as_it_was(path):
    read(path)["of/large"][:] = 0
    np.testing.assert_equal(read(path), ARRAYS)


def test_one_wrong_bit_in_a_mapped_array_is_noticed(path):
    content = bytearray(path.read_bytes())
    content[1_000_000] ^= 1
    path.write_bytes(content)
    with pytest.raises(BadZipFile):
        read(path)
