import io
from datetime import datetime

import openpyxl
import pytest

from library.formats.record import Record, Subject

CLEAN = (
    "id,title,text,topics,date,authors,Raf\n"
    '1,Işığın öyküsü,"Güneş doğdu, çocuklar şarkı söyledi.",Kültür;Eğitim,2020-12-31,"Öz, A.; Şen, B.",A1\n'
    "2,İstanbul'da maç,Takım dün akşam üç golle kazandı.,Spor,2021-02-01,,\n"
)
EXPECTED = [
    Record(
        id="1",
        title="Işığın öyküsü",
        text="Güneş doğdu, çocuklar şarkı söyledi.",
        topics=[Subject("Kültür"), Subject("Eğitim")],
        date="2020-12-31",
        authors=["Öz, A.", "Şen, B."],
        metadata={"Raf": "A1"},
    ),
    Record(
        id="2",
        title="İstanbul'da maç",
        text="Takım dün akşam üç golle kazandı.",
        topics=[Subject("Spor")],
        date="2021-02-01",
    ),
]
TURKISH_EXCEL = (
    "Kütüphane listesi, Aralık;;;;;;\r\n;;;;;;\r\n"
    "KAYIT NO;BAŞLIK;İÇERİK;Konu;Tarih;Yazar;Raf\r\n"
    '1;Işığın öyküsü;Güneş doğdu, çocuklar şarkı söyledi.;"Kültür;Eğitim";31.12.2020;"Öz, A.; Şen, B.";A1\r\n'
    "2;İstanbul'da maç;Takım dün akşam üç golle kazandı.;Spor ;1.02.2021;;\r\n;;;;;;\r\n"
)


def workbook(*sheets, merge=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def topics_in(records):
    return [[topic.name for topic in record.topics] for record in records]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.csv", TURKISH_EXCEL.encode("cp1254")),
        ("a.csv", "\ufeffsep=;\r\n" + TURKISH_EXCEL),
        ("a.csv", CLEAN.replace("\n", "\r")),
        (
            "a.csv",
            CLEAN.replace("id,title,text,topics,date,authors", "Mã,Nhan đề,Nội dung,Chủ đề,Ngày,Tác giả"),
        ),
        (
            "a.csv",
            CLEAN.replace("title,text,topics,date,authors", "dc.title[tr],text,dc:subject,dc.date,dc.creator"),
        ),
        (
            "a.txt",
            TURKISH_EXCEL.split("\r\n", 2)[2]
            .replace(";", "\t")
            .replace("r\tE", "r;E")
            .replace(".\t ", ".; ")
            .encode("utf-16"),
        ),
    ],
    ids=["clean", "Turkish Excel", "sep line", "old Mac", "Vietnamese", "Dublin Core", "Unicode text"],
)
def test_a_table_gives_the_same_records_however_it_is_saved(records_of, name, content):
    assert records_of(name, content) == EXPECTED


def test_a_workbook_gives_what_the_clean_table_gives(records_of):
    first, second = EXPECTED
    table = [
        ["Kütüphane listesi"],
        [],
        [None, "Kayıt no", "Başlık", "Metin", "Konu 1", "Konu 2", "Tarih", "Yazar", "Raf"],
        [
            None,
            1,
            first.title,
            first.text,
            "Kültür",
            "Eğitim",
            datetime(2020, 12, 31),
            "Öz, A.; Şen, B.",
            "A1",
        ],
        [None, 2.0, second.title, second.text, "Spor", None, "01.02.2021"],
    ]
    assert records_of("a.xlsx", workbook([["Notes about this list"]], table)) == EXPECTED


def test_a_merged_topic_belongs_to_all_its_rows(records_of):
    book = workbook([["topic", "title"], ["Sport", "a"], [None, "b"], [None, "c"]], merge="A2:A3")
    assert topics_in(records_of("a.xlsx", book)) == [["Sport"], ["Sport"], []]


def test_a_sheet_with_unknown_headings_is_reported_not_dropped(rows_of):
    unknown, known = rows_of("a.xlsx", workbook([["x", "y"], [1, 2], [3, 4]], [["title"], ["a"]]))
    assert (unknown.file, known.record.title) == ("a.xlsx [Sheet]", "a")
    assert "“x”, “y”" in unknown.error


def test_windows_1258_gives_composed_letters(records_of):
    text = "Đô\u0323i tuyê\u0309n Viê\u0323t Nam đa\u0303 thă\u0301ng trong trâ\u0323n "
    text += "đâ\u0301u tô\u0301i qua ơ\u0309 Hà Nô\u0323i"
    [record] = records_of("a.csv", f"text\n{text}\n".encode("cp1258"))
    assert record.text == "Đội tuyển Việt Nam đã thắng trong trận đấu tối qua ở Hà Nội"


@pytest.mark.parametrize(
    ("cells", "options", "topics"),
    [
        (["Law, Roman", "Sport"], {}, [["Law, Roman"], ["Sport"]]),
        (["Law, Roman", "Law"], {}, [["Law, Roman"], ["Law"]]),
        (["Law, Roman; Art", "Art|Law"], {}, [["Law, Roman", "Art"], ["Art", "Law"]]),
        (["Art, Law", "Art", "law"], {}, [["Art", "Law"], ["Art"], ["law"]]),
        (["earn,acq"], {}, [["earn", "acq"]]),
        (["['Law, Roman', 'Art']"], {}, [["Law, Roman", "Art"]]),
        (["Art, Law"], {"known_topics": frozenset({"Art", "Law"})}, [["Art", "Law"]]),
        (
            ["Art, Law", "Art", "Law"],
            {"known_topics": frozenset({"Art, Law"})},
            [["Art, Law"], ["Art"], ["Law"]],
        ),
        (["Art / Law"], {"topic_separator": "/"}, [["Art", "Law"]]),
    ],
)
def test_a_comma_separates_topics_only_where_the_column_shows_it(records_of, cells, options, topics):
    table = "title,topics\n" + "".join(f'a,"{cell}"\n' for cell in cells)
    assert topics_in(records_of("a.csv", table, **options)) == topics


def test_the_order_of_day_and_month_comes_from_the_column_or_is_asked_for(rows_of):
    def first(table, **options):
        row = rows_of("a.csv", table, **options)[0]
        return row.error or row.record.date

    assert first("title,date\na,01/02/2024\nb,12/31/2024") == "2024-01-02"
    assert first("title,date\na,01/02/2024\nb,31/12/2024") == "2024-02-01"
    assert first("title,Ngày\na,01/02/2024") == "2024-02-01"
    assert first("title,date\na,01/02/2024", date_order="mdy") == "2024-01-02"
    assert "day or the month first" in first("title,date\na,01/02/2024")


def test_columns_can_be_mapped(rows_of):
    table = "Eser,Not,Bölüm,title,id\na,b,c,d,e\n"
    [row] = rows_of("a.csv", table, columns={"eser": "title", "BÖLÜM": "topics", "id": "ignore"})
    assert row.record == Record(title="a", topics=[Subject("c")], metadata={"Not": "b", "title": "d"})
    assert "no column “Esr”" in rows_of("a.csv", table, columns={"Esr": "title"})[0].error
    assert "“Eser”, “Not”" in rows_of("a.csv", "Eser;Not\na;b")[0].error


def test_a_very_long_cell_is_whole(records_of):
    text = "word\r\n" * 100_000
    assert records_of("a.csv", f'id,text\n1,"{text}"\n')[0].text == text


def test_an_unclosed_quotation_mark_does_not_swallow_the_next_rows(rows_of):
    rows = rows_of("a.csv", 'title,text\na,"open\nmore\nb,plain\nc,"quoted"\nd,one,too many\n')
    assert [row.record and row.record.title for row in rows] == [None, "b", "c", None]
    assert "quotation mark" in rows[0].error
    assert "3 cells under 2 headings" in rows[3].error


def test_quotation_marks_in_plain_tsv_are_text(records_of):
    records = records_of("a.tsv", 'text\ttopic\n"Yes," he said\tA\n"open\tB\n')
    assert [record.text for record in records] == ['"Yes," he said', '"open']


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", b"PK\x03\x04broken", "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "damaged"),
        ("a.xlsb", b"PK", "Save it as XLSX or CSV"),
    ],
)
def test_an_unreadable_spreadsheet_names_the_remedy(rows_of, name, content, cause):
    assert cause in rows_of(name, content)[0].error
