"""Small files of every format, made from a list of paragraphs. The articles are model-written."""

import html
import io
import struct
import textwrap
import unicodedata
import zipfile
import zlib

from PIL import Image, ImageDraw, ImageFont

ARTICLES = {
    "tr": [
        "Işıklı İzmir gecesinde oynanan şampiyonluk maçını ev sahibi takım iki golle kazandı. Teknik "
        "direktör, oyuncuların sahada iyi mücadele ettiğini ve taraftarın desteğini hissettiğini söyledi.",
        "Ligin ikinci yarısında genç futbolcuların forma giyeceği, sakatlığı süren kalecinin ise "
        "gelecek hafta antrenmanlara başlayacağı açıklandı.",
    ],
    "vi": [
        "Đội tuyển bóng đá Việt Nam đã giành chiến thắng trong trận chung kết tối qua. Huấn luyện viên "
        "cho biết các cầu thủ thi đấu rất quyết tâm và được khán giả cổ vũ nồng nhiệt suốt hai hiệp.",
        "Ở vòng đấu tới, những cầu thủ trẻ sẽ được ra sân, còn thủ môn bị chấn thương sẽ trở lại tập "
        "luyện vào tuần sau.",
    ],
}
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
DUBLIN_CORE = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
OFFICE = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table", "meta")
)


def encoded(text, codec):
    """windows-1258 has letters such as ê, and puts their tones after them as separate marks."""
    if codec == "cp1258":
        marks = unicodedata.normalize("NFD", text)
        tones = "\u0300\u0301\u0303\u0309\u0323"
        letters = []
        for character in marks:
            if unicodedata.combining(character) and character not in tones:
                letters[-1] = unicodedata.normalize("NFC", letters[-1][0] + character) + letters[-1][1:]
            elif character in tones:
                letters[-1] += character
            else:
                letters.append(character)
        text = "".join(letters)
    return text.encode(codec)


def tagged(paragraphs, opening="<p>", closing="</p>"):
    return "".join(opening + html.escape(paragraph) + closing for paragraph in paragraphs)


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return data.getvalue()


def docx(paragraphs=(), markup="", parts=None):
    body = tagged(paragraphs, "<w:p><w:r><w:t>", "</w:t></w:r></w:p>") + markup
    document = f"<w:document {WORD}><w:body>{body}</w:body></w:document>"
    return zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": document, **(parts or {})})


def odt(paragraphs=(), markup="", parts=None):
    body = tagged(paragraphs, "<text:p>", "</text:p>") + markup
    content = f"<office:document-content {OFFICE}><office:body>{body}</office:body></office:document-content>"
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content, **(parts or {})})


def epub(paragraphs, metadata="", parts=None):
    """A chapter a paragraph, stored in the reverse of their reading order."""
    numbers = range(len(paragraphs))
    items = "".join(f'<item id="c{n}" href="text/part%20{n}.xhtml"/>' for n in reversed(numbers))
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    chapter = "<?xml version='1.0'?><html><head><title/><script src='x.js'/></head><body>{}</body></html>"
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book/index.opf"/></container>',
            "book/index.opf": f"<package {DUBLIN_CORE}>{metadata}{items}{spine}</package>",
            **{f"book/text/part {n}.xhtml": chapter.format(tagged([paragraphs[n]])) for n in reversed(numbers)},
            **(parts or {}),
        }
    )


def page(paragraphs, codec="utf-8"):
    return encoded(f'<!DOCTYPE html><meta charset="{codec}"><body>{tagged(paragraphs)}</body>', codec)


def rtf(paragraphs, codec=None):
    """In a code page, or else with Unicode escapes."""
    text = "\n".join(paragraphs).replace("\\", "\\\\").replace("{", "\\{").replace("}", "\\}")
    if codec:
        body = "".join(chr(byte) if byte < 128 else f"\\'{byte:x}" for byte in encoded(text, codec))
    else:
        units = memoryview(text.encode("utf-16-le")).cast("h")
        body = "".join(chr(unit) if 0 <= unit < 128 else f"\\u{unit}?" for unit in units)
    return (f"{{\\rtf1\\ansi\\ansicpg{(codec or 'cp1252')[2:]} " + body.replace("\n", "\\par\n") + "}").encode()


def doc(paragraphs, footnote="", header="", deleted="", flags=0, version=0xC1):
    """Word 97, in one piece. `deleted` is a part of the text to mark as a tracked deletion."""
    stories = ["\r".join(paragraphs) + "\r", footnote, header]
    lengths = [len(story.encode("utf-16-le")) // 2 for story in stories]
    text = "".join(stories).encode("utf-16-le")
    table = struct.pack("<BI2IHIH", 2, 16, 0, sum(lengths), 0, 1536, 0)
    head = bytearray(1536)
    struct.pack_into("<2H6xH", head, 0, 0xA5EC, version, flags)
    struct.pack_into("<3i", head, 0x4C, *lengths)
    struct.pack_into("<2I", head, 0x1A2, 0, len(table))
    if deleted:
        start = 1536 + text.index(deleted.encode("utf-16-le"))
        struct.pack_into("<2I", head, 0xFA, len(table), 12)
        table += struct.pack("<3I", start, start + 2 * len(deleted), 2)
        struct.pack_into("<2IBxBHB", head, 1024, start, start + 2 * len(deleted), 5, 3, 0x0800, 1)
        head[1535] = 1
    return compound({"WordDocument": bytes(head) + text, "0Table": table})


def compound(streams):
    """An OLE file of up to three streams, in 512-byte sectors: eight of table, one of directory."""
    free, end, size = 0xFFFFFFFF, 0xFFFFFFFE, 512

    def entry(name, kind, right, child, start, length):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sH2B3I36xIQ", name, len(name), kind, 1, free, right, child, start, length)

    chain, directory, body = [0xFFFFFFFD] * 8 + [end], entry("Root Entry", 5, free, 1, end, 0), b""
    for number, (name, data) in enumerate(streams.items(), 1):
        count = len(data) // size + 8  # a shorter stream would be stored another way
        directory += entry(name, 2, number + 1 if number < len(streams) else free, free, len(chain), count * size)
        chain += [*range(len(chain) + 1, len(chain) + count), end]
        body += data.ljust(count * size, b"\0")
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x17I", 0x3E, 3, 0xFFFE, 9, 6, 0, 8, 8, 0, 4096, end, 0, end, 0, *range(8)
    )
    table = struct.pack(f"<{len(chain)}I", *chain).ljust(8 * size, b"\xff")
    return header.ljust(size, b"\xff") + table + directory.ljust(size, b"\0") + body


def wrapped(paragraphs, width=70):
    return [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, width)]


def pdf(pages, info="", trailer="", stamp="", stamp_height=2, annotations=""):
    """A page is a list of lines, or an image. `stamp` is written on each, by default in the bottom margin.

    A line is a string, or (column, string) pairs in the order in which they are drawn.
    """
    letters = sorted(set(f"{stamp}{[page for page in pages if isinstance(page, list)]}"))
    pairs = "".join(f"1 beginbfchar <{ord(letter):04x}> <{ord(letter):04x}> endbfchar\n" for letter in letters)
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"", f"<<{info}>>".encode()]

    def add(dictionary, data=None):
        if data is None:
            objects.append(f"<<{dictionary}>>".encode())
        else:
            data = zlib.compress(data)
            head = f"<<{dictionary}/Filter/FlateDecode/Length {len(data)}>>stream\n"
            objects.append(head.encode() + data + b"\nendstream")
        return f"{len(objects)} 0 R"

    def shown(lines, top):
        return "".join(
            f"BT /F 10 Tf {50 + 6 * column} {top - 14 * row} Td <{text.encode('utf-16-be').hex()}> Tj ET "
            for row, line in enumerate(lines)
            for column, text in ([(0, line)] if isinstance(line, str) else line)
        )

    if annotations:
        annotations = " ".join(map(add, annotations))
        objects[0] = f"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[{annotations}]>>>>".encode()
    characters = add("", f"begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange {pairs}endcmap".encode())
    glyphs = add("/Type/Font/Subtype/CIDFontType2/BaseFont/Arial/DW 600")
    font = add(f"/Type/Font/Subtype/Type0/Encoding/Identity-H/DescendantFonts[{glyphs}]/ToUnicode {characters}")
    kids = []
    for content in pages:
        if isinstance(content, list):
            box, pictures, drawing = "595 842", "", shown(content, 720)
        else:
            shape = f"/Subtype/Image/Width {content.width}/Height {content.height}"
            picture = add(shape + "/ColorSpace/DeviceGray/BitsPerComponent 8", content.tobytes())
            width, height = content.width * 0.24, content.height * 0.24
            box, pictures = f"{width} {height}", f"/XObject<</I {picture}>>"
            drawing = f"q {width} 0 0 {height} 0 0 cm /I Do Q "
        stream = add("", (drawing + (shown([stamp], stamp_height) if stamp else "")).encode())
        resources = f"/Resources<</Font<</F {font}>>{pictures}>>"
        kids.append(
            add(f"/Type/Page/Parent 2 0 R/MediaBox[0 0 {box}]{resources}/Annots[{annotations}]/Contents {stream}")
        )
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>".encode()
    data, index = b"%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    closing = f"trailer<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R{trailer}>>\nstartxref\n{len(data)}\n%%EOF"
    return data + (index + closing).encode()


def printed(lines):
    """The lines as a 10-point scan at 300 dpi. Raises OSError where the DejaVu fonts are absent."""
    font = ImageFont.truetype("DejaVuSerif.ttf", 40)
    image = Image.new("L", (int(max(map(font.getlength, lines))) + 160, 60 * len(lines) + 200), "white")
    for number, line in enumerate(lines):
        ImageDraw.Draw(image).text((80, 80 + 60 * number), line, "black", font)
    return image


def saved(image, kind, **options):
    data = io.BytesIO()
    image.save(data, kind, **options)
    return data.getvalue()


def every_format(paragraphs, language):
    """The same paragraphs in each format and encoding that holds text."""
    plain = "\r\n\r\n".join(paragraphs)
    legacy = {"tr": "cp1254", "vi": "cp1258"}[language]
    codecs = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", legacy]
    lines = wrapped(paragraphs)
    return {
        **{f"{codec}.txt": encoded(plain, codec) for codec in codecs + ["iso8859-9"] * (language == "tr")},
        "decomposed.txt": unicodedata.normalize("NFD", plain).encode(),
        "article.md": plain.encode(),
        "article.html": page(paragraphs),
        "code-page.html": page(paragraphs, legacy),
        "article.rtf": rtf(paragraphs),
        "code-page.rtf": rtf(paragraphs, legacy),
        "article.docx": docx(paragraphs),
        "article.doc": doc(paragraphs),
        "article.odt": odt(paragraphs),
        "article.epub": epub(paragraphs),
        "article.pdf": pdf([lines[start : start + 45] for start in range(0, len(lines), 45)]),
    }


def every_scan(paragraphs):
    lines = wrapped(paragraphs)
    half = len(lines) // 2
    return {
        "scan.png": saved(printed(lines), "PNG"),
        "scan.jpg": saved(printed(lines), "JPEG"),
        "scan.tif": saved(printed(lines[:half]), "TIFF", save_all=True, append_images=[printed(lines[half:])]),
        "scan.pdf": pdf([printed(lines)]),
    }
