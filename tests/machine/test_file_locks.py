import pytest

from library.machine import file_locks


def test_the_wait_for_a_file_lock_ends_and_names_the_likely_cause(tmp_path):
    with file_locks.acquire(tmp_path / "lock"), pytest.raises(BlockingIOError, match="paused"):
        file_locks.acquire(tmp_path / "lock", shared=True, seconds=0.1)
    file_locks.acquire(tmp_path / "lock", seconds=0).close()
