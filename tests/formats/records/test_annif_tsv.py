import pytest

from library.formats.record import Subject
from library.formats.records import read_rows
from tests.formats.records.catalogues import records_in, rows_in
from tests.importing import zipped

A, B = (Subject(uri, uri) for uri in ("http://x.org/a", "http://x.org/b"))
CORPUS = 'Işık "ve gölge\t\nViệt Nam\t<http://x.org/a> <http://x.org/b>\n'


@pytest.mark.parametrize(
    "data",
    [CORPUS, CORPUS.replace("\n", "\r\n\r\n"), CORPUS.encode("utf-16"), "text\tsubjects\n" + CORPUS],
    ids=["plain", "blank lines", "UTF-16", "header"],
)
def test_each_line_is_a_text_and_its_subjects(tmp_path, data):
    records = records_in(tmp_path, "train.tsv", data)
    assert [(record.text, record.topics) for record in records] == [
        ('Işık "ve gölge', []),
        ("Việt Nam", [A, B]),
    ]


def test_a_spreadsheets_quotes_are_not_part_of_the_text(tmp_path):
    records = records_in(tmp_path, "a.tsv", '"A ""red"" star"\t"<http://x.org/a>"\n"Red" or "blue"\t\n')
    assert [(record.text, record.topics) for record in records] == [('A "red" star', [A]), ('"Red" or "blue"', [])]


def test_a_first_text_of_any_length_is_recognised(tmp_path):
    [record] = records_in(tmp_path, "train.tsv", "word " * 9000 + "\t<http://x.org/a>\n")
    assert record.topics == [A]


def test_a_bad_line_fails_alone(tmp_path):
    rows = rows_in(tmp_path, "train.tsv", f"{CORPUS}no tab\ntext\tnot a URI\n\t<http://x.org/a>\n")
    assert [(row.number, bool(row.error)) for row in rows] == [
        (1, False),
        (2, False),
        (3, True),
        (4, True),
        (5, True),
    ]


def test_a_table_with_a_column_of_links_is_not_a_corpus(tmp_path):
    [record] = records_in(tmp_path, "list.tsv", "title\turl\nRice\thttp://x.org/a\n")
    assert (record.title, record.topics) == ("Rice", [])


def test_a_text_takes_its_subjects_from_the_file_beside_it(tmp_path):
    (tmp_path / "1.txt").write_text("Rice needs water.")
    (tmp_path / "1.tsv").write_text("<http://x.org/a>\trice\n")
    [row] = read_rows(tmp_path, "corpus")
    assert (row.record.file.name, row.record.topics) == ("1.txt", [Subject("rice", A.uri)])


def test_a_vocabulary_given_as_documents_is_sent_to_the_right_place(tmp_path):
    [row] = rows_in(tmp_path, "subjects.tsv", "<http://x.org/a>\trice\t633\n")
    assert "import it as topics" in row.error


@pytest.mark.parametrize(
    ("files", "topics"),
    [
        ({"a.key": "Tarım\r\nSu, içme\r\n"}, [Subject("Tarım"), Subject("Su, içme")]),
        ({"a.tsv": "Tarım\n"}, [Subject("Tarım")]),
        ({"a.tsv": "<urn:a>\n<urn:b>\n"}, [Subject("urn:a", "urn:a"), Subject("urn:b", "urn:b")]),
        ({"a.key": "Su\n", "a.tsv": "<urn:a>\tSu\n"}, [Subject("Su", "urn:a")]),
        ({"a.key": ""}, []),
    ],
)
def test_every_form_of_a_file_of_subjects_labels_its_text(records_of, files, topics):
    [record] = records_of("corpus.zip", zipped({"a.txt": "Bir metin.", **files}))
    assert (record.file.name, record.topics) == ("a.txt", topics)
