"""Folders and ZIP files, which must behave alike."""

import gc
import os
import unicodedata
import zipfile

import pytest

from library.formats.record import FormatError
from library.formats.records import ReadOptions, is_collection, read_rows
from tests.importing import zipped


def content(row):
    with row.record.file.open() as stream:
        return stream.read()


def summary(rows):
    return [(row.record.file.name, [topic.name for topic in row.record.topics]) for row in rows]


@pytest.fixture(params=["folder", "zip"])
def tree(request, tmp_path, rows_of):
    def read(files, **options):
        if request.param == "zip":
            return rows_of("c.zip", zipped({f"c/{name}": data for name, data in files.items()}), **options)
        for name, data in files.items():
            (tmp_path / "c" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "c" / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return list(read_rows(tmp_path / "c", "c", ReadOptions(**options)))

    return read


def test_folders_give_topics_only_when_asked_and_junk_is_skipped(tree):
    files = {
        unicodedata.normalize("NFD", "Thể thao/Bóng đá/trận.txt"): "a",
        "Sağlık/ışık.txt": "b",
        "loose.txt": "c",
        **dict.fromkeys(["__MACOSX/Sağlık/._ışık.txt", "Sağlık/.DS_Store", "Thumbs.db", "Sağlık/~$a.docx"], "x"),
    }
    assert summary(tree(files, topics_from_folders=True)) == [
        ("loose.txt", []),
        ("ışık.txt", ["Sağlık"]),
        ("trận.txt", ["Thể thao > Bóng đá"]),
    ]
    assert [topics for _, topics in summary(tree(files))] == [[], [], []]


def test_files_that_a_list_names_come_once_and_stay_readable(tree):
    files = {
        "list.csv": "Dosya,Başlık\nSPOR\\a.txt,First\nmissing.pdf,Second\n",
        "Spor/a.txt": "named",
        "Spor/b.txt": "loose",
    }
    first, missing, loose = tree(files, topics_from_folders=True)
    gc.collect()
    assert (first.record.title, content(first), content(loose)) == ("First", b"named", b"loose")
    assert summary([first, loose]) == [("a.txt", ["Spor"]), ("b.txt", ["Spor"])]
    assert "“missing.pdf” is not beside the list" in missing.error


@pytest.mark.parametrize("name", ["../secret.txt", "..\\secret.txt", "x/../../secret.txt", "/etc/hostname"])
def test_a_list_never_reaches_outside_its_own_folder(tree, name):
    row, _ = tree({"inner/list.csv": f"file,title\n{name},a\n", "secret.txt": "secret"})
    assert "outside" in row.error


def test_links_and_pipes_are_not_followed(tmp_path):
    (folder := tmp_path / "c").mkdir()
    (tmp_path / "secret.txt").write_text("secret")
    (folder / "link.txt").symlink_to(tmp_path / "secret.txt")
    (folder / "up").symlink_to(tmp_path)
    (folder / "loop").symlink_to("loop")
    os.mkfifo(folder / "pipe")
    (folder / "list.csv").write_text("file\nlink.txt\nup/secret.txt\nloop/a\n")
    rows = list(read_rows(folder, "c"))
    assert [row.record for row in rows] == [None] * 7
    assert all("outside" in row.error for row in rows[:2])


def test_a_list_by_itself_sees_its_neighbours_only_when_allowed(rows_of, tmp_path):
    (tmp_path / "a.txt").write_text("neighbour")
    assert "did not come with" in rows_of("list.csv", "file\na.txt\n")[0].error
    assert content(rows_of("list.csv", "file\na.txt\n", files_beside=True)[0]) == b"neighbour"


@pytest.mark.parametrize(
    ("name", "written"),
    [
        *[("Sağlık/Işığın öyküsü.txt", page) for page in ("utf-8", "cp857", "cp1254")],
        ("Thể thao/Bóng đá.txt", "Thê\u0309 thao/Bóng đá.txt".encode("cp1258")),
        ("Thể thao/Bóng đá.txt", "utf-8"),
    ],
)
def test_names_survive_a_zip_without_the_utf8_flag(rows_of, name, written):
    raw = written if isinstance(written, bytes) else name.encode(written)
    stand_in = "x" * len(raw)
    [row] = rows_of("c.zip", zipped({stand_in: "a"}).replace(stand_in.encode(), raw), topics_from_folders=True)
    assert summary([row]) == [(name.split("/")[1], [name.split("/")[0]])]


def test_unsafe_entries_of_a_zip_fail_alone(rows_of):
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = 0o120777 << 16
    rows = rows_of("c.zip", zipped({"../evil.txt": "x", "/abs.txt": "x", link: "/etc/hostname", "ok.txt": "ok"}))
    assert [row.file for row in rows if row.record] == ["c.zip/ok.txt"]
    assert len(rows) == 4


def test_a_damaged_entry_is_a_format_error_when_read(rows_of):
    data = zipped({"a.txt": "a" * 200_000 + "END"}, zipfile.ZIP_STORED).replace(b"END", b"BAD")
    with pytest.raises(FormatError, match="damaged"):
        content(rows_of("c.zip", data)[0])
    assert "damaged" in rows_of("c.zip", data[:-40])[0].error


@pytest.mark.parametrize(("setting", "value"), [("MAX_ZIP_ENTRIES", "4"), ("MAX_UNPACKED_SIZE", "40KB")])
def test_zips_inside_a_zip_share_its_limits(rows_of, monkeypatch, setting, value):
    monkeypatch.setenv(f"CLASSMARK_{setting}", value)
    inner = zipped({"a.txt": "a" * 15_000, "b.txt": "b" * 15_000})
    *read, refused = rows_of("c.zip", zipped({"1.zip": inner, "2.zip": inner}))
    assert [content(row)[:1] for row in read] == [b"a", b"b"]
    assert setting in refused.error


def test_zips_nest_only_so_deep(rows_of):
    data = zipped({"a.txt": "a"})
    for _ in range(5):
        data = zipped({"z.zip": data})
    assert "deep" in rows_of("c.zip", data)[0].error


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.docx", zipped({"[Content_Types].xml": "", "word/document.xml": ""}), False),
        ("a.zip", zipped({"mimetype": "application/epub+zip"}), False),
        ("a.csv", b"%PDF-1.4", False),
        ("a.txt", b"Plain text, with a comma", False),
        ("a.bin", zipped({"a.txt": "a"}), True),
        ("a.csv", b"title\na", True),
    ],
    ids=range(6),
)
def test_content_tells_a_collection_from_a_document(tmp_path, name, data, expected):
    (tmp_path / name).write_bytes(data)
    assert is_collection(tmp_path / name, name) is expected
