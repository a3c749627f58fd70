from dataclasses import replace

import pytest

from library.formats.citations import Citation
from library.formats.record import Record
from library.formats.records import read_rows

URL = "https://library.example.org/catalogue/records/1-abcd/"
ARTICLE = Record(
    title="Işık & gölge: 50% of C_2 \\ H",
    authors=["Öztürk, Ayşe", "Food and Agriculture Organization"],
    date="2021-07",
    type="article",
    language="tr",
    abstract="One line.\nER  - \nAnother.",
    identifiers=["https://doi.org/10.1000/a_b", "ISSN 1234-567X"],
    metadata={"journal": "Optik", "volume": 12, "number": "3", "pages": "45--67"},
)


@pytest.mark.parametrize(("ending", "write"), [("ris", Citation.as_ris), ("bib", Citation.as_bibtex)])
def test_a_reference_manager_reads_back_the_same_citation(tmp_path, ending, write):
    citation, path = Citation.of(ARTICLE, URL), tmp_path / f"one.{ending}"
    path.write_bytes(write(citation).encode())
    [row] = read_rows(path, path.name)
    assert Citation.of(row.record, URL) == citation


def test_a_lone_brace_does_not_end_a_bibtex_field():
    assert r"title = {{a\textbraceright{} b}}," in Citation.of(Record(title="a} b"), URL).as_bibtex()


def test_in_words():
    assert Citation.of(replace(ARTICLE, title="Why light?"), URL).in_words() == (
        "Öztürk, Ayşe; Food and Agriculture Organization (2021). Why light? Optik, 12(3), 45–67. "
        "https://doi.org/10.1000/a_b"
    )
    assert Citation.of(Record(title="Notes"), URL).in_words() == f"Notes. {URL}"


def test_bibtex_keeps_a_vietnamese_name_whole_and_has_a_plain_key():
    record = Record(title="Đất ngập nước", authors=["Nguyễn Văn Đức"], language="vi", date="2019")
    assert Citation.of(record, URL).as_bibtex().splitlines()[:3] == [
        "@misc{duc2019ngap,",
        "  title = {{Đất ngập nước}},",
        "  author = {{Nguyễn Văn Đức}},",
    ]
