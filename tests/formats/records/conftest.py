import pytest

from library.formats.records import ReadOptions, read_rows


@pytest.fixture
def rows_of(tmp_path):
    """Save content under a name, and read it."""

    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_rows(path, name, ReadOptions(**options)))

    return read


@pytest.fixture
def records_of(rows_of):
    """The same, for content in which nothing may fail."""

    def read(name, content, **options):
        rows = rows_of(name, content, **options)
        assert [row.error for row in rows if row.error] == []
        return [row.record for row in rows]

    return read
