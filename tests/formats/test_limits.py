import pytest

from library.formats.limits import LimitExceeded, limits


def test_a_file_may_be_exactly_as_large_as_the_limit():
    limits().check("max_file_size", 2**30, "The file")
    with pytest.raises(LimitExceeded, match=r"The file is past the limit of 1 GB\..*CLASSMARK_MAX_FILE_SIZE"):
        limits().check("max_file_size", 2**30 + 1, "The file")


@pytest.mark.parametrize(("written", "size"), [("1500", 1500), ("2GB", 2**31), (" 5 mb ", 5 * 2**20), ("", 2**30)])
def test_a_limit_is_read_from_the_environment(monkeypatch, written, size):
    monkeypatch.setenv("CLASSMARK_MAX_FILE_SIZE", written)
    assert limits().max_file_size == size


@pytest.mark.parametrize("written", ["big", "0", "-1", "1.5GB"])
def test_a_limit_that_is_no_whole_number_is_refused_by_name(monkeypatch, written):
    monkeypatch.setenv("CLASSMARK_MAX_PAGES", written)
    with pytest.raises(ValueError, match="CLASSMARK_MAX_PAGES"):
        limits()
