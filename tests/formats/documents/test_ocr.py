import shutil

import pytest
from PIL import Image, ImageOps

from library.formats.documents import NeedsOcr
from library.formats.record import FormatError
from tests.formats.documents import files

LINES = ["Kütüphane bugün yeni okuma salonunu", "öğrenciler için törenle açtı."]
SENTENCE = " ".join(LINES)


@pytest.fixture(scope="module")
def scan():
    if not shutil.which("tesseract"):
        pytest.skip("Tesseract is not installed")
    try:
        return files.printed(LINES)
    except OSError:
        pytest.skip("the DejaVu fonts are not installed")


@pytest.mark.slow
@pytest.mark.parametrize(("language", "name"), [("tr", "scan.tif"), ("vi", "scan.jpg"), ("vi", "scan.pdf")])
def test_a_scanned_article_reads_as_its_text_does(read, scan, language, name):
    article = files.ARTICLES[language]
    assert read(files.every_scan(article)[name]).text.split() == " ".join(article).split()


@pytest.mark.slow
@pytest.mark.parametrize("form", ["exif", "upside down", "on its side", "transparent", "16 bits"])
def test_a_page_is_read_however_it_was_saved(read, scan, form):
    exif = Image.Exif()
    if form == "exif":
        exif[0x0112] = 5  # mirrored and turned, which no trying of turns would undo
    image = {
        "exif": lambda: scan.transpose(Image.Transpose.TRANSPOSE),
        "upside down": lambda: scan.rotate(180),
        "on its side": lambda: scan.rotate(90, expand=True),
        "transparent": lambda: Image.merge("LA", [Image.new("L", scan.size), ImageOps.invert(scan)]),
        "16 bits": lambda: scan.convert("I").point(lambda value: value * 200 + 5000).convert("I;16"),
    }[form]()
    assert read(files.saved(image, "PNG", exif=exif)).text.split() == SENTENCE.split()


@pytest.mark.slow
def test_only_pages_without_text_are_recognised_and_they_keep_their_place(read, scan):
    # Ŧ is in none of the OCR languages, so it can only have come from the page's own text.
    text = read(files.pdf([["Ŧ first."], scan, ["Ŧ last."]])).text
    assert text.split() == f"Ŧ first. {SENTENCE} Ŧ last.".split()


def test_a_caller_in_a_hurry_is_told_that_ocr_is_needed(read, scan):
    stamped = files.pdf([files.printed(LINES * 4)], stamp="Scanned with a telephone")
    for data in (files.saved(scan, "PNG"), files.pdf([["words"], scan]), stamped):
        with pytest.raises(NeedsOcr):
            read(data, ocr=False)


def test_a_missing_language_is_named_with_its_package(read, scan, monkeypatch):
    monkeypatch.setenv("CLASSMARK_OCR_LANGUAGES", "eng+zzz")
    with pytest.raises(FormatError, match=r"data for zzz.*tesseract-ocr-zzz"):
        read(files.saved(scan, "PNG"))


def test_without_tesseract_a_scan_names_the_remedy_and_no_page_is_dropped_in_silence(read, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    picture = Image.linear_gradient("L")
    for data in (files.saved(picture, "JPEG"), files.pdf([["words"], picture])):
        with pytest.raises(FormatError, match="apt install tesseract-ocr tesseract-ocr-vie tesseract-ocr-tur"):
            read(data)
    for ocr in (True, False):  # a dry run does without OCR, and must predict this
        with pytest.raises(FormatError, match=r"not installed.*Scanned pages: 21\."):
            read(files.pdf([["words"]] * 20 + [picture]), ocr=ocr)


def test_an_image_too_large_to_unpack_is_refused_by_its_header(read):
    data = bytearray(files.saved(Image.new("L", (8, 8)), "JPEG"))
    start = data.index(b"\xff\xc0") + 5
    data[start : start + 4] = b"\xf0\x00\xf0\x00"
    with pytest.raises(FormatError, match="CLASSMARK_MAX_IMAGE_PIXELS"):
        read(data)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "angle"), [("GIF", 4), ("BMP", -8)])
def test_a_scan_that_is_askew_keeps_its_lines_in_order(read, scan, kind, angle):
    askew = files.printed(LINES * 2).rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    assert read(files.saved(askew, kind)).text.split() == SENTENCE.split() * 2


@pytest.mark.slow
def test_a_watermark_across_a_scan_does_not_stand_for_the_page(read, scan):
    marked = files.pdf([files.printed(LINES * 2)], stamp="Ŧ SIGNED COPY", stamp_height=70)
    assert read(marked).text.split() == ["Ŧ", "SIGNED", "COPY", *SENTENCE.split() * 2]


def test_a_photograph_with_a_caption_needs_no_ocr(read):
    photograph = Image.effect_mandelbrot((1200, 900), (-2, -1, 1, 1), 50)
    assert read(files.pdf([photograph], stamp="A wheat field", stamp_height=70), ocr=False).text == "A wheat field"


def test_a_text_layer_that_is_no_language_goes_to_ocr(read, scan):
    with pytest.raises(NeedsOcr):
        read(files.pdf([files.wrapped([files.ARTICLES["tr"][0].replace("i", "!")])]), ocr=False)


def with_picture(kind, paragraphs, picture):
    if kind == "odt":
        markup = '<image xmlns="urn:d" href="Pictures/1.png"/>'
        return files.odt(paragraphs, markup, {"Pictures/1.png": picture})
    links = '<Relationships><Relationship Id="r1" Type="x/image" Target="media/1.png"/></Relationships>'
    parts = {"word/media/1.png": picture, "word/_rels/document.xml.rels": links}
    return files.docx(paragraphs, '<w:p><w:r><blip xmlns="urn:a" embed="r1"/></w:r></w:p>', parts)


@pytest.mark.parametrize("kind", ["docx", "odt"])
def test_a_scan_that_was_pasted_into_a_word_processor_is_read_and_a_figure_is_not(read, scan, kind):
    lines, long = files.wrapped(files.ARTICLES["tr"]) * 3, ["Typed words. " * 100]
    sheet = Image.new("L", (2480, 3508), "white")
    sheet.paste(files.printed(lines))
    pasted = files.saved(sheet, "PNG")
    assert read(with_picture(kind, ["Ŧ first."], pasted)).text.split() == ["Ŧ", "first.", *" ".join(lines).split()]
    with pytest.raises(NeedsOcr):
        read(with_picture(kind, long, pasted), ocr=False)
    for other in (files.saved(scan, "PNG"), pasted[:200], b"a drawing"):
        assert read(with_picture(kind, long, other), ocr=False).text == long[0].strip()
