"""A subfield's words, without the punctuation that ISBD puts between the parts of a description."""

import re
import unicodedata

# These mark an article that sorting skips.
_NON_SORTING = re.compile("[\x88\x89\x98\x9c]|<<([^<>]*)>>")
_ABBREVIATION = re.compile(r"(?:(?:^|[\s.-])[^\W\d]|\b(?:Inc|Ltd|Co|Corp|Bros|Jr|Sr|St|etc|Şti|vb|vs)|\.)\.$")


def tidy(text: str) -> str:
    """One line in NFC. MARC records usually hold accents as separate marks."""
    text = text.replace("\0", "")
    if not text.isascii() or "<<" in text:
        text = unicodedata.normalize("NFC", _NON_SORTING.sub(r"\1", text))
    return " ".join(text.split())


def unpunctuated(text: str) -> str:
    """ "Programming Python /" and "Jazz." lose their last mark; "Gilmour, John S." keeps it."""
    text = tidy(text).rstrip(" /:;,=")
    return text[:-1].rstrip() if text.endswith(".") and not _ABBREVIATION.search(text) else text
