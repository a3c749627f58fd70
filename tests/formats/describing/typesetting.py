"""Setting a page's description in PDF, DOCX or a scan.

A line may begin with its look, as in `14bl|`: a size, then `b` for bold and `l` for flush left. Otherwise it is 12
points and centred. `>>` parts the cells of a row, an empty line is a gap, and `---` begins a page. `^|` is a line at
the head of the page and `_|` one at its foot.
"""

import html
import re
import textwrap
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from tests.formats.documents import files

WIDTH, HEIGHT, MARGIN = 595, 842, 65
LETTER = 0.5  # the width of each, in its size


class Paragraph(NamedTuple):
    text: str
    size: float
    bold: bool
    left: bool
    edge: str


def pages_of(source):
    def paragraph(line):
        look, text = line.split("|", 1) if re.match(r"[\^_]?[\d.]*b?l?\|", line) else ("", line)
        size = float(re.sub(r"[^\d.]", "", look) or (8 if look[:1] in ("^", "_") else 12))
        return Paragraph(text, size, "b" in look, "l" in look, look[:1] if look[:1] in ("^", "_") else "")

    return [list(map(paragraph, page.strip("\n").split("\n"))) for page in source.split("\n---\n")]


def placed(source, spacing=1.25):
    """Each page's lines as (x, baseline from the top, size, bold, text). What does not fit runs on."""
    pages = []
    for paragraphs in pages_of(source):
        pages.append([])
        page, y, edges = pages[-1], 95, {"^": 35, "_": 780}
        for text, size, bold, left, edge in paragraphs:
            cells = text.split(">>")
            room = (WIDTH - 2 * MARGIN) / len(cells)
            wrapped = [textwrap.wrap(cell, int((room - 30 * (len(cells) > 1)) / (LETTER * size))) for cell in cells]
            for row in range(max(1, *map(len, wrapped))):
                if edge:
                    edges[edge] += 1.25 * size
                elif (y := y + size * (spacing if text else 1.25)) > 745:
                    pages.append([])
                    y = 95 + size
                for number, lines in enumerate(wrapped):
                    for line in lines[row : row + 1]:
                        x = MARGIN + number * room + (0 if left else (room - len(line) * LETTER * size) / 2)
                        (page if edge else pages[-1]).append((x, edges.get(edge, y), size, bold, line))
    return pages


def pdf(source, spacing=1.25, info="", turned=False):
    """`turned` pages are stored on their side, and shown upright."""
    letters = "".join(f"1 beginbfchar <{ord(one):04x}> <{ord(one):04x}> endbfchar\n" for one in sorted(set(source)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", f"<<{info}>>"]

    def add(dictionary, stream=None):
        body = f"<</Length {len(stream)}>>stream\n{stream}\nendstream" if stream is not None else f"<<{dictionary}>>"
        objects.append(body)
        return f"{len(objects)} 0 R"

    table = add("", f"begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange {letters}endcmap")
    fonts = ""
    for key, name in (("R", "Arial"), ("B", "Arial-Bold")):
        glyphs = add(f"/Type/Font/Subtype/CIDFontType2/BaseFont/{name}/DW {LETTER * 1000:g}")
        font = f"/Type/Font/Subtype/Type0/BaseFont/{name}/Encoding/Identity-H/DescendantFonts[{glyphs}]"
        fonts += f"/{key} {add(f'{font}/ToUnicode {table}')}"
    shape = f"/MediaBox[0 0 {HEIGHT} {WIDTH}]/Rotate 90" if turned else f"/MediaBox[0 0 {WIDTH} {HEIGHT}]"
    kids = []
    for lines in placed(source, spacing):
        drawing = f"0 1 -1 0 {HEIGHT} 0 cm " * turned + "".join(
            f"BT /{'RB'[bold]} {size} Tf {x:.1f} {HEIGHT - y:.1f} Td <{text.encode('utf-16-be').hex()}> Tj ET "
            for x, y, size, bold, text in lines
        )
        kids.append(add(f"/Type/Page/Parent 2 0 R{shape}/Resources<</Font<<{fonts}>>>>/Contents {add('', drawing)}"))
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>"
    data, index = "%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{len(data):010} 00000 n \n"
        data += f"{number} 0 obj\n{body}\nendobj\n"
    closing = f"trailer<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R>>\nstartxref\n{len(data)}\n%%EOF"
    return (data + index + closing).encode()


def docx(source, breaks=True, parts=None):
    """Without `breaks`, empty paragraphs fill the pages, as they do in many a typed thesis."""

    def written(text, size, bold, left, _edge):
        look = f'<w:rPr>{"<w:b/>" * bold}<w:sz w:val="{2 * size:.0f}"/></w:rPr>'
        words = html.escape(text.strip()).replace("\t", "</w:t><w:tab/><w:t>")
        run = f'<w:r>{look}<w:t xml:space="preserve">{words}</w:t></w:r>'
        return f'<w:p><w:pPr><w:jc w:val="{"both" if left else "center"}"/></w:pPr>{run}</w:p>'

    def row(paragraph):
        cells = [written(cell, *paragraph[1:]) for cell in paragraph.text.split(">>")]
        table = "".join(f"<w:tc>{cell}</w:tc>" for cell in cells)
        return cells[0] if len(cells) == 1 else f"<w:tbl><w:tr>{table}</w:tr></w:tbl>"

    between = '<w:p><w:r><w:br w:type="page"/></w:r></w:p>' if breaks else "<w:p/>" * 5
    return files.docx(markup=between.join("".join(map(row, page)) for page in pages_of(source)), parts=parts)


def scan(source, pages=1):
    """At 200 dpi. Raises OSError where the DejaVu fonts are absent."""
    images, scale = [], 200 / 72
    for lines in placed(source, 1.4)[:pages]:
        images.append(image := Image.new("L", (round(WIDTH * scale), round(HEIGHT * scale)), "white"))
        for x, y, size, bold, text in lines:
            font = ImageFont.truetype(f"DejaVuSerif{'-Bold' * bold}.ttf", round(0.8 * size * scale))
            ImageDraw.Draw(image).text((x * scale, y * scale), text, "black", font, anchor="ls")
    return files.saved(images[0], "TIFF", save_all=True, append_images=images[1:], dpi=(200, 200))
