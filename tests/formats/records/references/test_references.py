import json

import pytest

from library.formats.records import is_collection, read_rows
from tests.importing import zipped

RIS = """Provider: A database
Content: text/plain

TY  - THES
T1  - Buğdayda
  sulama
TT  - Watering wheat
AU  - Örnek, Ayşe
A3  - Ak, Su
PY  - 2010///
DA  - 2010/04/05/
PB  - Ege Üniversitesi
KW  - Tarım
Sulama; Su
SN  - 1234-5679 (Print)
DO  - 10.1000/a
L1  - files/1/tez%20son.txt
VL  - 3
LA  - Turkish
ER  -

TY  - JOUR
ER  -
TY - JOUR
TI - No end
Y1\u00a0\u00a0– 2011
DA - 2024/01/01
"""
BIBTEX = r"""% Encoding: UTF-8
@string{ege = "Ege {\"U}niversitesi"}
@comment{jabref-meta: databaseType:bibtex;}
@phdthesis{ornek2010,
  Title = {Bu\u{g}dayda {DNA}, {\c{s}}eker \& 5% {\i}s{\i}: $\alpha$ -- {\.I}zmir},
  author = "{\"O}rnek, Ay{\c s}e and {Food and Farming Office} and Nguy{\~{\^e}}n, H{\h{a}}i
    and Mart{\'\i}n, J and others",
  school = ege # " Fen", year = 2010, month = apr,
  keywords = {Tarım, Sulama},
  url = {http://example.org/a_b%20c~d},
  file = {Page:files/1/page.html:text/html;Tam metin:files/1/tez son.txt:text/plain},
}
@article{broken, title = {Never closed,
@book(ornek2010, title = {Same key}, editor = {Ak, Su}, date = {2011-02})
"""


def names(record):
    return [topic.name for topic in record.topics]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1254"])
def test_ris_gives_its_records_and_a_bad_one_fails_alone(rows_of, encoding):
    thesis, empty, unended = rows_of("export.txt", RIS.replace("\n", "\r\n").encode(encoding))
    record = thesis.record
    assert (record.title, record.authors, record.date) == ("Buğdayda sulama", ["Örnek, Ayşe"], "2010-04-05")
    assert (record.type, record.language, names(record)) == ("thesis", "tr", ["Tarım", "Sulama", "Su"])
    assert [tuple(one.values()) for one in record.contributors] == [
        ("Ak, Su", "adviser"),
        ("Ege Üniversitesi", "institution"),
    ]
    assert (record.identifiers, record.metadata["volume"]) == (["10.1000/a", "1234-5679"], "3")
    assert record.other_titles == [{"language": "", "text": "Watering wheat"}]
    assert "files/1/tez%20son.txt” did not come" in record.warnings[0]
    assert (empty.number, "no title" in empty.error) == (22, True)
    assert (unended.record.title, unended.record.date) == ("No end", "2011")


def test_bibtex_gives_its_records_as_text_and_a_bad_one_fails_alone(rows_of):
    thesis, broken, book = rows_of("export.txt", BIBTEX)
    record = thesis.record
    assert record.title == "Buğdayda DNA, şeker & 5% ısı: α – İzmir"
    assert record.authors == ["Örnek, Ayşe", "Food and Farming Office", "Nguyễn, Hải", "Martín, J"]
    assert (record.type, record.date, names(record)) == ("doctoral thesis", "2010-04", ["Tarım", "Sulama"])
    assert record.contributors == [{"name": "Ege Üniversitesi Fen", "role": "institution"}]
    assert (record.id, record.identifiers) == (None, ["http://example.org/a_b%20c~d"])
    assert (broken.number, "not valid BibTeX" in broken.error) == (13, True)
    assert (book.record.title, book.record.date, book.record.type) == ("Same key", "2011-02", "book")


@pytest.mark.parametrize(("name", "content"), [("a.ris", RIS), ("a.bib", BIBTEX)])
def test_a_references_file_comes_with_it_and_not_again(rows_of, name, content):
    rows = rows_of("export.zip", zipped({f"My/{name}": content, "My/files/1/tez son.txt": "Metin."}))
    assert [row.record.file.name for row in rows if row.record and row.record.file] == ["tez son.txt"]
    assert (rows[0].record.file.name, rows[0].record.warnings) == ("tez son.txt", [])


def test_keywords_can_be_kept_from_becoming_topics(rows_of):
    record = rows_of("a.ris", RIS, columns={"subjects": "author_keywords"})[0].record
    assert (record.topics, record.author_keywords) == ([], ["Tarım", "Sulama", "Su"])


def test_web_of_sciences_plain_text(records_of):
    lines = ["FN Clarivate", "VR 1.0", "PT J", "AU Doe, J", "   Roe, S", "TI Wheat in", "   dry soil", "DE dry; wheat"]
    lines += ["   yield", "WC Agronomy", "PY 2011", "UT WOS:1", "ER", "", "PT J", "TI Comets", "ER", "", "EF"]
    first, second = records_of("savedrecs.txt", "\ufeff" + "\n".join(lines))
    assert (first.id, first.title, first.authors) == ("WOS:1", "Wheat in dry soil", ["Doe, J", "Roe, S"])
    assert (names(first), first.author_keywords, second.title) == (["Agronomy"], ["dry", "wheat yield"], "Comets")


def test_zoteros_csl_json(records_of):
    item = {"type": "article-journal", "title": "Oats", "author": [{"family": "Doe", "given": "Jane"}]}
    [record] = records_of("a.json", json.dumps([item | {"issued": {"date-parts": [["2011", 4]]}, "DOI": "10.1/a"}]))
    assert (record.type, record.authors, record.date, record.identifiers) == (
        "article",
        ["Doe, Jane"],
        "2011-04",
        ["10.1/a"],
    )


@pytest.mark.parametrize(
    ("content", "format"),
    [
        ("%0 Journal Article\n%T Oats\n", "EndNote"),
        ("PMID- 17\nOWN - NLM\nTI  - Oats\n", "PubMed"),
        ('<?xml version="1.0"?><xml><records><record><ref-type name="Book">6</ref-type>', "EndNote XML"),
        ("<modsCollection><mods/></modsCollection>", "MODS"),
    ],
)
def test_a_list_that_cannot_be_read_is_refused_by_name(rows_of, content, format):
    [row] = rows_of("export.txt", content)
    assert f"in the format {format}," in row.error


@pytest.mark.parametrize(
    "text",
    [
        "How to cite:\n\n" + "word " * 60 + "\n@book{a, title={B}}",
        "TY - thank you\nfor it",
        "PT J is it",
        "A" + "\n" * 300 + "B",
    ],
)
def test_a_text_that_only_mentions_such_markup_is_a_document(tmp_path, text):
    (path := tmp_path / "notes.txt").write_text(text)
    assert not is_collection(path, path.name)


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("a.ris", "TY  - JOUR\nTI  - <i>Secale</i> yield\nAU  - Su Ak , Ali Gül\nKW  - Rye, Soil, Rain\nER  - "),
        (
            "a.bib",
            "@araştırma makalesi { a,\ntitle={Secale yield}, author={Su Ak and Ali Gül}, keywords={Rye,Soil,Rain}}",
        ),
        (
            "a.txt",
            "Automatically generated by Mendeley Desktop\nAny changes will be lost.\n\n"
            "@article{a,\ntitle={Secale yield}, author={Su Ak and Ali Gül}, keywords={Rye,Soil,Rain}}",
        ),
        (
            "a.json",
            '[{"id": "a", "type": "book", "title": "<i>Secale</i> yield", "keyword": "Rye, Soil, Rain",'
            '"author": [{"literal": "Su Ak"}, {"family": "Ali Gül"}]}]',
        ),
    ],
)
def test_lists_are_read_as_journals_and_reference_managers_really_write_them(tmp_path, name, written):
    (tmp_path / name).write_text(written)
    [record] = [row.record for row in read_rows(tmp_path / name, name)]
    assert (record.title, record.authors) == ("Secale yield", ["Su Ak", "Ali Gül"])
    assert [topic.name for topic in record.topics] == ["Rye", "Soil", "Rain"]


def test_bibtex_keeps_braces_that_are_written_as_commands(records_of):
    [record] = records_of("a.bib", rb"@book{a, title={The set \textbraceleft{}x\textbraceright{} again}}")
    assert record.title == "The set {x} again"
