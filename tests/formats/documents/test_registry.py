"""What holds for every format."""

import io
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from library.formats.documents import extract, media_type_of
from library.formats.record import FormatError
from tests.formats.documents import files

FILES = {language: files.every_format(article, language) for language, article in files.ARTICLES.items()}
CONTAINERS = [f"article.{ending}" for ending in ("pdf", "docx", "doc", "odt", "epub", "rtf")]
WORDS = st.text("abzçğıİşđơưệầ0<&{\\", min_size=1, max_size=8).map("a{}".format)


@pytest.mark.parametrize(("language", "name"), [(language, name) for language in FILES for name in FILES[language]])
def test_an_article_reads_the_same_in_every_format_and_under_a_wrong_ending(read, language, name):
    for given_name in (name, "wrong.pdf", "WRONG.DOC"):
        assert read(FILES[language][name], given_name).text == "\n\n".join(files.ARTICLES[language])


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.lists(WORDS, min_size=1, max_size=6).map(" ".join), min_size=1, max_size=4))
def test_any_paragraphs_come_back_as_they_went_in(read, paragraphs):
    for make in (files.docx, files.doc, files.odt, files.epub, files.rtf, files.page):
        assert read(make(paragraphs)).text == "\n\n".join(paragraphs)


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_file_cut_short_is_called_damaged(read, name):
    data = FILES["tr"][name]
    with pytest.raises(FormatError, match="damaged or incomplete"):
        read(data[: len(data) // 2], name)


@pytest.mark.parametrize("name", CONTAINERS)
def test_random_damage_gives_text_or_a_refusal_but_never_a_crash(read, name):
    chance = random.Random(name)
    outcomes = []
    for _ in range(15):
        data = bytearray(FILES["vi"][name])
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            outcomes.append(read(data, name, ocr=False).text)
        except FormatError as error:
            outcomes.append(str(error))
    assert [outcome for outcome in outcomes if "crashed" in outcome or "\0" in outcome] == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "No text"),
        (files.docx([""]), "No text"),
        (random.Random(0).randbytes(4000), "type that cannot be read"),
        (bytes(4000), "type that cannot be read"),
        (files.zipped({"a.txt": "words"}), "type that cannot be read"),
        (files.doc(["words"], flags=0x100), "password"),
        (files.compound({"EncryptionInfo": b"1", "EncryptedPackage": b"2"}), "password"),
        (files.odt(parts={"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "password"),
        (
            files.pdf([["words"]], trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -1/O({'o' * 32})/U({'u' * 32})>>"),
            "password",
        ),
        (
            files.epub(
                ["words"],
                parts={"META-INF/encryption.xml": '<CipherReference URI="book/text/part%200.xhtml"/>'},
            ),
            "DRM",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(read, data, cause):
    with pytest.raises(FormatError, match=cause):
        read(data, "file.pdf")


@pytest.mark.parametrize(
    ("setting", "value", "data"),
    [
        ("CLASSMARK_MAX_FILE_SIZE", "1KB", b"word " * 300),
        ("CLASSMARK_MAX_TEXT_SIZE", "1KB", files.docx(["word " * 300])),
        ("CLASSMARK_MAX_MARKUP_SIZE", "1MB", files.docx(["word"], " " * 2**21)),
        ("CLASSMARK_MAX_MARKUP_SIZE", "1MB", files.epub(["word " * 2**16] * 4)),
        ("CLASSMARK_MAX_PAGES", "2", files.pdf([["word"]] * 3)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_past_a_limit_is_refused_with_the_setting_to_raise(read, monkeypatch, setting, value, data):
    assert read(data).text.startswith("word")
    monkeypatch.setenv(setting, value)
    with pytest.raises(FormatError, match=setting):
        read(data)


def test_zipped_documents_are_told_from_collections():
    workbook = files.zipped({"[Content_Types].xml": "", "xl/workbook.xml": ""})
    collection = files.zipped({"word/a.txt": "words", "b.docx": files.docx(["words"])})
    assert [media_type_of(io.BytesIO(data), "a.docx") for data in (workbook, collection)] == [None, None]
    assert media_type_of(io.BytesIO(files.epub(["words"])), "a.zip") == "application/epub+zip"


@pytest.mark.parametrize("text", ["Files start with %PDF-1.4\nand go on.", "If a <b and b> c", "<3 books"])
def test_text_that_mentions_another_format_stays_text(read, text):
    assert read(text, "notes.txt").text == text


@pytest.mark.parametrize(
    ("name", "title", "words"),
    [
        ("legacy.doc", "", "I love word documents."),
        ("libreoffice.odt", "", "Lorem ipsum dolor sit amet"),
        ("page.html", "Snow Fall: The Avalanche at Tunnel Creek", "The snow burst through the trees"),
        ("paragraphs-and-tables.docx", "", "INNER TABLE!"),
        ("scanned-with-ocr-layer.pdf", "Example graph", "Percentage"),
        ("text-4-pages.pdf", "", "a printed text will look like"),
        ("text-multicolumn.pdf", "Two-Column Document with Lorem Ipsum", "consectetuer adipiscing elit. Ut purus"),
        ("text-pdfa.pdf", "The Crazy Ones", "The round pegs in the square holes."),
        ("text.docx", "", "And that’s why"),
        ("text.epub", "Testing Epub", "Welcome here!"),
        ("text.rtf", "", "I love word documents."),
    ],
)
def test_files_from_real_programs_are_read_without_ocr(shared, name, title, words):
    extracted = extract(shared / "samples" / name, name, ocr=False)
    assert extracted.title == title
    assert words in extracted.text
