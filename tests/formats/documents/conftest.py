import pytest

from library.formats.documents import extract


@pytest.fixture
def read(tmp_path):
    """Extract from bytes, stored as the library stores them: under a name without an ending."""

    def read(data, name="file", **options):
        path = tmp_path / "original"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return extract(path, name, **options)

    return read
