"""Vietnamese vowels whose two marks were typed in the wrong order."""

import re
import unicodedata

_TONES = "\u0300\u0301\u0303\u0309"  # the dot below needs no help: Unicode orders it by itself
_TONE_FIRST = re.compile(f"(?i)[aeo][{_TONES}]\u0302|a[{_TONES}]\u0306|[àáãảèéẽẻòóõỏ]\u0302|[àáãả]\u0306")


def marks_in_order(text: str) -> str:
    """Many catalogues put the tone before the circumflex or breve. No normal form of Unicode makes a letter of that."""
    if "\u0302" not in text and "\u0306" not in text:
        return text
    return _TONE_FIRST.sub(_one_letter, text)


def _one_letter(found: re.Match[str]) -> str:
    vowel, tone, shape = list(unicodedata.normalize("NFD", found[0]))
    return unicodedata.normalize("NFC", vowel + shape + tone)
