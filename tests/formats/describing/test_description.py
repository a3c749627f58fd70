import random
import re
import shutil

import pytest

from library.formats.describing.description import describe
from library.formats.describing.layout import Box, Line
from library.formats.describing.names import names_in
from library.formats.documents import registry
from library.formats.documents.reading import Reading
from library.formats.limits import limits
from tests.formats.describing import typesetting
from tests.formats.describing.prose import TEXT, VAN_BAN
from tests.formats.describing.samples import SAMPLES, said_by


@pytest.fixture
def read(tmp_path):
    def read(data):
        (path := tmp_path / "original").write_bytes(data)
        return registry.read(Reading(path, limits()), "file")

    return read


@pytest.mark.parametrize("spacing", [1.25, 1.75])
@pytest.mark.parametrize("name", SAMPLES)
def test_a_pdf_is_described_as_it_is_printed_and_no_more(read, name, spacing):
    source, expected = SAMPLES[name]
    assert said_by(read(typesetting.pdf(source, spacing))) == expected


@pytest.mark.parametrize("name", SAMPLES)
def test_a_docx_is_described_alike(read, name):
    source, expected = SAMPLES[name]
    said = said_by(read(typesetting.docx(source)))
    in_footers = {"date", "type", "identifiers"} if "\n_" in source else set()  # which are not read
    assert said == {field: value for field, value in expected.items() if field in said or field not in in_footers}


@pytest.mark.parametrize("name", [name for name, (_, said) in SAMPLES.items() if "thesis" in said.get("type", "")])
def test_a_thesis_whose_file_records_no_pages_is_described_alike(read, name):
    source, expected = SAMPLES[name]
    assert said_by(read(typesetting.docx(source, breaks=False))) == expected


@pytest.mark.parametrize("between", ["\t\t", " " * 12])
def test_tabs_or_spaces_may_set_a_covers_columns(read, between):
    source, expected = SAMPLES["vi-labels-over-names"]
    data = typesetting.docx(source.replace(">>", between))
    assert said_by(read(data)) == expected


@pytest.mark.parametrize(("colour", "title"), [("0.8 g", ""), ("0.5 g", "Örnek Kütüphanesi")])
def test_a_pale_watermark_is_no_title(read, colour, title):
    data = typesetting.pdf(f"30|Örnek Kütüphanesi\n\nl|{TEXT}").replace(
        b"stream\nBT ", f"stream\n{colour} BT ".encode()
    )
    assert read(data).title == title


def test_a_fault_in_describing_leaves_the_text_and_says_where_it_lies(read, monkeypatch):
    monkeypatch.setattr("library.formats.describing.titles.find_title", lambda *_: {}["private words"])
    extracted = read(typesetting.docx(f"l|{TEXT}"))
    assert extracted.text == TEXT.strip()
    assert re.fullmatch(r"KeyError at properties.py:\d+, description.py:\d+, test_description.py:\d+", extracted.fault)


def test_a_page_that_is_stored_on_its_side_is_described_alike(read):
    source, expected = SAMPLES["en-british"]
    assert said_by(read(typesetting.pdf(source, turned=True))) == expected


@pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
@pytest.mark.parametrize("sample", ["en-british", "en-author-and-supervisor-side-by-side"])
def test_a_scanned_cover_is_described(read, sample):
    source, expected = SAMPLES[sample]
    assert said_by(read(typesetting.scan(source))) == {name: expected[name] for name in expected if name != "abstract"}


def test_each_value_has_its_page(read):
    pages = read(typesetting.pdf(SAMPLES["tr-all-one-size"][0])).pages
    assert [pages[name] for name in ("title", "authors", "abstract", "other_abstracts")] == [1, 1, 2, 3]


@pytest.mark.parametrize(
    "title",
    [
        "BIẾN ĐỔI KHÍ HẬU VÀ ĐỜI SỐNG Ở NGHỆ AN",
        "ÖZ-YETERLİK ALGISININ BAŞARIYA ETKİSİ",
        "Keyword Extraction from Short Texts",
        "Energy Requirements for Drying Grain",
        "Copyright Law and E-mail",
        "Abstract Interpretation of Loops",
        "Sivas Kongresi ve Basın",
        "Sınıf Öğretmeni Gözüyle Okuma",
        "Reading Habits at Ege University",
    ],
)
def test_a_title_may_have_the_words_of_a_label(read, title):
    said = said_by(read(typesetting.pdf(f"16b|{title}\n\nAyşe Kaya\n\n10l|{TEXT}")))
    assert said == {"title": title, "authors": ["Ayşe Kaya"]}


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Prof. Dr. Ayşe KAYA¹, Arş. Gör. Aras Demir²*", ["Ayşe KAYA", "Aras Demir"]),
        ("Ayşe KAYA Ali Rıza DEMİR", ["Ayşe KAYA", "Ali Rıza DEMİR"]),
        ("PGS.TS.Tô Thế Anh và ThS. Đỗ An", ["Tô Thế Anh", "Đỗ An"]),
        ("Jane O'Neil, PhD; J.-P. de la Rue (Example Labs)", ["Jane O'Neil", "J.-P. de la Rue"]),
        ("İnş. Yük. Müh. Göktuğ KARAASLAN", ["Göktuğ KARAASLAN"]),
        ("Veteriner Hekim Ali Kaya", ["Ali Kaya"]),
        ("GEZİCİ KÜTÜPHANE HİZMETLERİ", []),
        ("Department of Physics", []),
        ("Thành phố Hồ Chí Minh", []),
        ("Ankara, Türkiye", []),
    ],
)
def test_names_lose_their_ranks_and_marks(line, names):
    assert names_in(line) == names


@pytest.mark.parametrize(
    ("info", "first_lines", "title", "authors"),
    [
        ("/Title(Old template)/Author(Pat Typist)", "18b|Dry Farming\n", "Dry Farming", []),
        ("/Author(123)/CreationDate(D:20190304)", "", "", []),
        ("/Author(Pat Typist)", "l|This was written down by Pat Typist in the spring.\n", "", ["Pat Typist"]),
        ("/Title(Dry Farming)/Author(Pat Writer)", "b|Background\n", "Dry Farming", ["Pat Writer"]),
    ],
)
def test_what_is_printed_outranks_the_files_properties(read, info, first_lines, title, authors):
    extracted = read(typesetting.pdf(f"{first_lines}l|{TEXT}", info=info))
    assert (extracted.title, extracted.authors, extracted.date) == (title, authors, "")


def test_a_title_is_taken_from_the_xmp_of_the_pdf_and_not_of_its_pictures(read):
    def packet(title, kind):
        spaces = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:dc="http://purl.org/dc/elements/1.1/"'
        values = f"<dc:format>{kind}</dc:format><dc:title><rdf:Alt><rdf:li>{title}</rdf:li></rdf:Alt></dc:title>"
        return f"\n% <rdf:RDF {spaces}><rdf:Description>{values}</rdf:Description></rdf:RDF>".encode()

    data = typesetting.pdf(f"l|{VAN_BAN}") + packet("Tưới lúa", "application/pdf") + packet("Logo", "image/jpeg")
    extracted = read(data)
    assert (extracted.title, extracted.pages) == ("Tưới lúa", {})


def test_any_lines_at_all_are_described_only_with_their_own_words():
    chance = random.Random(0)
    texts = [line.split("|")[-1][:200] for source, _ in SAMPLES.values() for line in source.split("\n")]
    texts += ["A" * 40 + "!", "a." * 40, "list of " + "x" * 60 + " ?!x", "1 " * 50, "Keywords", "Dr.", ", ,a", "by"]
    for _ in range(150):
        lines, scanned, placed = [], chance.random() < 0.3, chance.random() < 0.7
        for number in range(chance.randrange(40)):
            left, top = chance.choice([60, 200, 320]), 20 + number % 20 * chance.choice([14, 38])
            box = Box(left, top, left + chance.randrange(270), top + 12, 595, 842) if placed else None
            size, bold = chance.choice([0, 9, 12, 12, 18]), chance.random() < 0.3
            lines.append(Line(chance.choice(texts), 1 + number // 20, size, bold, box, scanned and placed))
        text = " ".join(line.text for line in lines)
        found = describe(lines, text)
        assert found.values.keys() == found.pages.keys()
        assert all(word in text for name in found.values.get("authors", []) for word in name.split())
        assert found.values.get("date", "") in text
