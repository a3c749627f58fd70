"""A document without its furniture: the cover's formulas, contents, running heads, citations and references."""

import re
from collections import Counter

from classifier.examples import Text
from classifier.keywords.words import MOST_CHARACTERS, passages_of, without_addresses
from classifier.languages import plain_form

# A document says what it is about early, so its opening is read whole, and the rest in passages.
OPENING = 12_000
_FRONT_MATTER = 4000
_PRELIMINARIES = 30_000
_SHORT_LINE = 100
_REPEATED = 4  # a short line that comes so often is a running head
_FEW_LINES = 8  # a text of no more has no layout to go by

_LAST_PART = re.compile(
    r"\n[\d. \t]{0,8}(?:references?|bibliography|works cited|literature cited|kaynak(?:ça|lar)(?: d[iİ]z[iİ]n[iİ])?"
    r"|(?:danh mục )?tài liệu tham khảo)[ \t:.\r]{0,8}\n",
    re.IGNORECASE,
)
# Thanks and declarations run to the next line that has no small letters and is long enough to be a heading.
_COURTESIES = re.compile(
    r"\n[ \t]*(?i:acknowledge?ments?|declaration|teşekkür(?:ler)?|ön ?söz|(?:tez )?b[iİ]ld[iİ]r[iİ]m[iİ]?|et[iİ]k beyan"
    r"|lời (?:cam đoan|c[ảá]m ơn))[ \t\r]*\n(?s:.{0,3000}?)(?=\n[^a-z\n]*[A-ZÖ][^a-z\n]{3,60}\n)"
)
# Authors with the numbers of their addresses, a name with its surname in capitals, and a cover's place and year.
_SIGNATURE = re.compile(
    r"[^\W\dA-Z]{2}[\d*†](?:[,*]|$)|^(?:[A-ZÇİÖŞÜ][a-zçğıöşü]+ ){1,3}[A-ZÇĞİÖŞÜ]{4,}$"
    r"|^(?i:nguyễn|trần|lê|phạm|hoàng|huỳnh|vũ|võ|đặng|bùi|đỗ|ngô)(?: \w+){1,3}$|^(?:\w+\W+){0,4}(?:19|20)\d\d\W*\w*$"
)
# Matched against a line in lower case and without accents.
_IMPRINT = re.compile(
    r"\b(?:universit(?:y|esi|at|e)|institute|department|dept|faculty|school of|college|laborator(?:y|ies)|supervis[oe]r"
    r"|partial fulfil+ment|degree of|submitted|received|accepted|published|corresponding author|journal of|licen[sc]e"
    r"|fakultesi|enstitusu|bolumu|ana ?bilim dali|bilim dali|danisman\w*|lisans tezi|doktora tezi|dergisi|juri"
    r"|(?:gelis|kabul) tarihi|sorumlu yazar|prof|doc\. ?dr|dai hoc|hoc vien|bo giao duc|nguoi huong dan|chuyen nganh"
    r"|ma so|luan (?:van|an) (?:thac|tien)|tap chi|ngay nhan|bitirme (?:projesi|odevi|tezi))\b"
)
_NO_PROSE = re.compile(r"\.{5}|(?:\. ){5}|…{2}|©|[Aa]ll rights reserved|Creative Commons|^[A-K]\.\d\.?\d* \[")
_CITATION = re.compile(
    r"\([^()]{0,200}?[^\W\d][.,]? (?:19|20)\d\d[a-z]?(?:[,;:][^()]{0,200})?\)"
    r"|\b[A-ZÇĞİÖŞÜĐ]\w{1,30} (?:et al\b|vd\.|ve ark\b|và cộng sự|\((?:19|20)\d\d[a-z]?[):,])"
)
_BROKEN_WORD = re.compile(r"[-\u00ad\ufffe\x02]\r?\n(?=[a-zçğıöşü])")
# Words that show a line to be in another language, as a second abstract is.
_ENGLISH = re.compile(r" (?:the|of|and|is|are|was|were|with|for|that|this)(?= )")
_NOT_ENGLISH = re.compile(r" (?:ve|bir|bu|ile|için|olarak|và|của|các|trong|được|là)(?= )")


def prose_of(text: Text, language: str) -> str:
    """What is read of a text for its keywords, which is at most `MOST_CHARACTERS` or so."""
    body = text.whole
    if heading := _LAST_PART.search(body, max(len(body) // 2, len(body) - 300_000)):
        body = body[: heading.start()]
    body = _COURTESIES.sub("\n\n", body[:_PRELIMINARIES]) + body[_PRELIMINARIES:]
    if len(body) > 4 * MOST_CHARACTERS:
        prose = _without_furniture(body[: 2 * OPENING], language) + "\n\n"
        prose += passages_of(body[2 * OPENING :], MOST_CHARACTERS)
    else:
        prose = _without_furniture(body, language)
    prose = prose[:OPENING] + passages_of(prose[OPENING:], MOST_CHARACTERS - OPENING)
    prose = without_addresses(_BROKEN_WORD.sub("", prose))
    return _CITATION.sub(" . ", prose) if "(19" in prose or "(20" in prose or _cites(prose) else prose


def _cites(prose: str) -> bool:
    return any(sign in prose for sign in (", 19", ", 20", " et al", " vd.", " ve ark", " cộng sự"))


def _without_furniture(body: str, language: str) -> str:
    lines = [line.strip() for line in body.split("\n")]
    if len(lines) <= _FEW_LINES:
        return body
    shapes = [line.strip("0123456789 -–|") for line in lines]
    repeats = Counter(shapes)
    foreign = _NOT_ENGLISH if language == "en" else _ENGLISH
    kept, place = [], 0
    for line, shape in zip(lines, shapes, strict=True):
        is_short = len(line) < _SHORT_LINE
        if line and (
            (is_short and repeats[shape] >= _REPEATED and " " in shape)
            or (is_short and place < _FRONT_MATTER and _is_imprint(line))
            or (len(line) < 3 * _SHORT_LINE and _NO_PROSE.search(line))
            or len(foreign.findall(line)) > 1 + len(line) // 80
        ):
            kept.append("")
        else:
            kept.append(line)
        place += len(line)
    # A list, or a text whose language is stated wrongly, would lose nearly everything.
    return "\n".join(kept) if 5 * sum(map(len, kept)) > place else body


def _is_imprint(line: str) -> bool:
    """A sentence may name a university too, but most of its words have no capital."""
    words = line.split()
    is_sentence = sum(map(str.islower, words)) > max(4, 0.6 * len(words))
    return not is_sentence and bool(_SIGNATURE.search(line) or _IMPRINT.search(plain_form(line)))
