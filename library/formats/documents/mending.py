"""Letters that a file stores as others, because its font drew them so."""

import re
import unicodedata

from classifier.languages import from_legacy_fonts
from classifier.languages.marks import marks_in_order

# TeX draws ğ as a breve and a g, in either order.
_ACCENTS = {"¨": "\u0308", "˘": "\u0306", "˙": "\u0307", "ˆ": "\u0302", "¸": "\u0327"}
_BEFORE = re.compile("¨[aouAOU]|˘[agAG]|˙I|ˆ[aeiıouAEIOU]|¸[csCS]")
_AFTER = re.compile("[aouAOU]¨|[agAG]˘|I˙|[aeiıouAEIOU]ˆ|[csCS]¸")

_TURKISH = re.compile(r"[çüöÇÜÖ]|\b(?i:ve|bir|bu|ile|için|olan)\b")
_NOT_TURKISH = re.compile("[áéíóúæàèìòùêôěřāēīūċħżơưđ\u1ea0-\u1ef9]")
# What Turkish letters become when their font is taken for another, each with the signs of that.
_SWAPS = [
    (re.compile("[ýðþÝÐÞ]"), str.maketrans("ýðþÝÐÞ", "ığşİĞŞ")),  # windows-1254 as windows-1252
    (re.compile("[ĢĠġ]"), str.maketrans("ĢĠġ", "şİŞ")),  # Word 2007's PDFs
]
_HORNED_U = str.maketrans("ƣƢ", "ưƯ")  # Word 2007's PDFs too; no living alphabet has ƣ


def mended(text: str) -> str:
    if text.isascii():
        return text
    if "ƣ" in text or "Ƣ" in text:
        text = text.translate(_HORNED_U)
    text = from_legacy_fonts(marks_in_order(text))
    for sign, letters in _SWAPS:
        if sign.search(text) and _is_turkish(text, len(sign.findall(text))):
            text = text.translate(letters)
    return _with_accents_joined(text) if any(accent in text for accent in _ACCENTS) else text


def _is_turkish(text: str, swapped: int) -> bool:
    """Icelandic, Latvian, Maltese and Vietnamese have such letters of their own, but other accents with them."""
    return len(_NOT_TURKISH.findall(text)) < swapped / 5 and len(_TURKISH.findall(text)) > swapped / 20


def _with_accents_joined(text: str) -> str:
    for order in sorted((_BEFORE, _AFTER), key=lambda order: -len(order.findall(text))):
        text = order.sub(_composed, text)
    return text


def _composed(match: re.Match[str]) -> str:
    letter, accent = sorted(match[0], key=_ACCENTS.__contains__)
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
