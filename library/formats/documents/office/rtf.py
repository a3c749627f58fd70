"""RTF: the body with its tables and text boxes, then the notes, with tracked changes accepted."""

import codecs
import re
from collections import defaultdict
from copy import copy
from dataclasses import dataclass, field

from library.formats.documents.front import Front, Look, style_named
from library.formats.documents.lines import paragraphs
from library.formats.documents.reading import Content, Reading, damaged

_TOKEN = re.compile(
    rb"\\([a-zA-Z]+)(-?\d{1,10})? ?"  # a control word and its number
    rb"|((?:\\'[0-9a-fA-F]{2})+)"  # bytes in the font's code page
    rb"|([^\\{}\r\n]+)"  # text
    rb"|(\\[\s\S]|[{}])"  # a control symbol or a brace
)
_CHARACTERS = {
    **dict.fromkeys(("par", "line", "sect", "page", "column", "row", "cell", "nestcell", "\\\n", "\\\r"), "\n"),
    **dict.fromkeys(("tab", "emspace", "enspace", "qmspace", "\\~"), " "),
    **{"emdash": "—", "endash": "–", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
    **{"bullet": "•", "\\_": "-", "\\-": "\xad", "\\\\": "\\", "\\{": "{", "\\}": "}"},
}
_KEPT = ("footnote", "title", "author")
_SKIPPED = re.compile(
    r"\\\*|fonttbl|colortbl|info|pict|objdata|fldinst|(header|footer)[lrf]?|listtext|pntext"
    r"|shprslt|nonshppict|nonesttables|sp|xe|tc|annotation|creatim"
)
_PLAIN = Look(size=12, bold=False, raised=False)
_LOOKS = {
    **dict.fromkeys(("ql", "qr", "qj"), Look(centred=False)),
    **dict.fromkeys(("nosupersub", "sub"), Look(raised=False)),
    **{"qc": Look(centred=True), "super": Look(raised=True), "intbl": Look(in_table=True), "plain": _PLAIN},
    "pard": Look(centred=False, style="", in_table=False),
}
_CODE_PAGES = {  # by a font's \fcharset
    **{0: "cp1252", 77: "mac_roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950", 161: "cp1253"},
    **{162: "cp1254", 163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251"},
    **{222: "cp874", 238: "cp1250"},
}


@dataclass(slots=True)
class _Group:
    """What a pair of braces inherits, and forgets when it closes."""

    destination: str = "body"  # empty where the text is not wanted
    font: int | None = None
    stand_ins: int = 1  # characters after each \u, for programs that do not know Unicode
    deleted: bool = False
    hidden: bool = False
    look: Look = field(default_factory=lambda: _PLAIN | Look(centred=False))  # replaced, never changed
    style: int = 0  # in the style sheet, the one that is being defined
    in_box: bool = False


def read(reading: Reading) -> Content:
    reader = _Reader()
    reader.feed(reading.path.read_bytes())
    text = paragraphs(reader.text("body") + "\n" + reader.text("footnote"))
    year, month, day, hour, minute = (reader.created.get(unit, 0) for unit in ("yr", "mo", "dy", "hr", "min"))
    created = f"{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}"
    reader.front.close()
    return Content(text, [reader.text("title")], [reader.text("author")], created=created, front=reader.front.lines)


class _Reader:
    def __init__(self) -> None:
        self.group = _Group()
        self.outer: list[_Group] = []
        self.parts: dict[str, list[str]] = defaultdict(list)
        self.code_page = "cp1252"
        self.fonts: dict[int | None, str] = {}
        self.default_font: int | None = None
        self.created: dict[str, int] = {}
        self.in_creation_time = False
        self.to_skip = 0
        self.front = Front()
        self.style_names: dict[int, str] = defaultdict(str)

    def text(self, destination: str) -> str:
        # A character beyond 65535 comes as two halves.
        return "".join(self.parts[destination]).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")

    def feed(self, data: bytes) -> None:
        # The format is ASCII, but scripts write UTF-8 into it whatever code page they declare.
        is_utf8 = not data.isascii() and len(data.decode(errors="ignore").encode()) == len(data)
        position = data.index(b"{")
        while token := _TOKEN.search(data, position):
            position = token.end()
            word, number, escaped, plain, symbol = token.groups()
            if plain:
                self._bytes(plain, "utf-8" if is_utf8 else "")
            elif escaped:
                self._bytes(bytes.fromhex(escaped.replace(b"\\'", b"").decode()))
            elif symbol == b"{":
                self.outer.append(copy(self.group))
                self.to_skip = 0
            elif symbol == b"}":
                self.group = self.outer.pop()
                self.to_skip, self.in_creation_time = 0, False
                if not self.outer:
                    return
            elif word == b"bin":
                position += max(0, int(number or 0))
            else:
                self._control((word or symbol).decode("latin-1"), int(number or 1))
        if len(self.outer) > 1 or not data.rstrip(b"\0\r\n ").endswith(b"}"):
            raise damaged()

    def _bytes(self, data: bytes, codec: str = "") -> None:
        data, self.to_skip = data[self.to_skip :], max(0, self.to_skip - len(data))
        if data and self.group.destination:
            self._write(data.decode(codec or self.fonts.get(self.group.font, self.code_page), "replace"))

    def _write(self, text: str) -> None:
        group = self.group
        if group.destination == "stylesheet":
            self.style_names[group.style] += text
        elif group.destination and not (group.deleted or group.hidden):
            self.parts[group.destination].append(text)
            if group.destination == "body" or group.in_box:
                self.front.write(text.encode(errors="ignore").decode(), group.look)

    def _lay_out(self, word: str, number: int) -> None:
        group = self.group
        if word in _LOOKS:
            group.look = group.look | _LOOKS[word]
        elif word in ("fs", "b"):
            group.look = group.look | (Look(size=number / 2) if word == "fs" else Look(bold=bool(number)))
        elif word == "s" and group.destination == "stylesheet":
            group.style = number
        elif word == "s":  # a paragraph repeats all else that its style says
            group.look = group.look | style_named(self.style_names[number].partition(";")[0].strip())
        elif group.destination != "body" and not (group.destination and group.in_box):
            return
        elif word in ("par", "\\\n", "\\\r"):
            self.front.end_paragraph()
        elif word in ("page", "sect", "pagebb"):
            self.front.turn_page()
        elif word in ("cell", "nestcell"):
            self.front.end_cell()
        elif word in ("row", "nestrow"):
            self.front.end_row()
        elif word == "tab":
            self.front.write("\t", group.look)

    def _control(self, word: str, number: int) -> None:
        group = self.group
        if not self.front.is_full:
            self._lay_out(word, number)
        if word == "u":
            self._write(chr(number % 2**16))
            self.to_skip = group.stand_ins
        elif word in _CHARACTERS:
            self._write("" if self.to_skip else _CHARACTERS[word])
            self.to_skip = max(0, self.to_skip - 1)
        elif word == "f":
            group.font = number
        elif word == "plain":
            group.font, group.deleted, group.hidden = self.default_font, False, False
        elif word == "uc":
            group.stand_ins = max(0, number)
        elif word == "deleted":
            group.deleted = bool(number)
        elif word == "v":
            group.hidden = bool(number)
        elif word in _KEPT or word == "shptxt":
            self._enter(word)
        elif word == "stylesheet":
            group.destination = word
        elif _SKIPPED.fullmatch(word):
            group.destination = ""
            self.in_creation_time = word == "creatim"
        else:
            self._declare(word, number)

    def _enter(self, word: str) -> None:
        self.group.destination = word if word in _KEPT else "footnote"  # text boxes follow the body too
        self.group.in_box = word == "shptxt"
        if self.group.in_box:
            self.front.leave_gap()
        if word in ("title", "author"):
            self.group.font = None
            self.parts[word].clear()  # where it is given twice, the second is in Unicode
        self._write("\n")

    def _declare(self, word: str, number: int) -> None:
        if word == "fcharset" and number in _CODE_PAGES:
            self.fonts[self.group.font] = _CODE_PAGES[number]
        elif word == "deff":
            self.default_font = self.group.font = number
        elif word == "ansicpg":
            try:
                self.code_page = codecs.lookup(f"cp{number}").name
            except LookupError:
                self.code_page = "mac_roman" if number == 10000 else "cp1252"
        elif self.in_creation_time:
            self.created[word] = number
