"""Whether a page's text is language at all. A font can show the right letters, and name others or none."""

import re

# A font without a Unicode table gives control codes and private characters instead of letters. The codes left
# out are the quotation marks and dashes of windows-1252.
_UNNAMED = "\0-\x08\x0b\x0c\x0e-\x1f\x80-\x90\x98-\x9f\ue000-\uf8ff\ufffd"
_GARBLED = re.compile(f"[{_UNNAMED}]")
_LETTER = r"[^\W\d_]"
# One of those, or a sign that no spelling has, where a letter of a word should be.
_SIGNS, _SMALL = "!#$%?¡-¬®-³¶¸-¿‹›□■", "[a-zçğıöşü]"
_HOLE = re.compile(rf"[{_UNNAMED}{_SIGNS}](?<={_LETTER}.)(?:{_SMALL}{{2}}|(?<={_LETTER}{{2}}.){_SMALL})")
_ADDRESS = re.compile(r"(?:https?:|www\.)\S+")
_COMMON = frozenset(
    [
        "the",
        "of",
        "and",
        "to",
        "in",
        "is",
        "for",
        "with",
        "that",
        "are",
        "ve",
        "bir",
        "bu",
        "ile",
        "için",
        "olarak",
        "và",
        "của",
        "các",
        "là",
        "trong",
        "có",
        "được",
    ]
)
_VOWEL = "aeiouyà-æè-ïò-öø-ýÿāăąēėęěīıōőœūůűơư\u1ea0-\u1ef9"
_LATIN = re.compile("[!-~À-\u024f]")
_UNSAYABLE = re.compile(f"^[^{_VOWEL}]*$|[^{_VOWEL}]{{6}}|[^\0-\x7f]{{5}}|q[^uia]")
_PUNCTUATION = ".,;:!?()[]{}\"'“”‘’«»"
_SAMPLE = 1200  # characters
_VIETNAMESE = re.compile("[\u1ea0-\u1ef9]")


def is_language(text: str) -> bool:
    middle = max(0, (len(text) - _SAMPLE) // 2)
    sample = _ADDRESS.sub("", text[middle : middle + _SAMPLE])
    words = sample.split()
    unnamed = len(_GARBLED.findall(sample))
    if unnamed > max(len(sample) / 5, 3) or len(_HOLE.findall(sample)) > max(2, len(words) / 20):
        return False
    common = _COMMON.intersection(words)
    return not _lacks_letters(sample, text, common) and (len(common) > 1 or not _is_cipher(words))


def _lacks_letters(sample: str, text: str, common: frozenset[str]) -> bool:
    """Whether a letter that every paragraph of the language has is nowhere, since it came as a space or not at all."""
    if "i" not in text or "n" not in text or "a" not in text or "e" not in text:
        words = set(re.findall(r"\b[a-zçğıöşü]{3,}\b", sample))
        letters = "".join(words)
        needed = "in" if _VIETNAMESE.search(text) else "aein"
        if len(letters) > 90 and len(set(letters)) > 17 and any(letter not in text for letter in needed):
            return True
    if len(sample) < _SAMPLE / 2:
        return False
    if len(common & {"ve", "bir", "bu", "ile", "için", "olarak"}) > 2 and "ü" in text:
        return "ı" not in text
    return len(common & {"và", "các", "là", "có"}) > 2 and not _VIETNAMESE.search(text)


def _is_cipher(tokens: list[str]) -> bool:
    """Whether the words cannot be said, as when each letter stands for another. Other scripts are not judged."""
    words = {word for token in tokens if len(word := token.strip(_PUNCTUATION)) > 3}
    words = {word for word in words if len(set(word)) > 3 and _LATIN.match(word) and not re.search(r"\d\d|_", word)}
    if len(words) < 12:
        return False
    # In the languages of the Latin script, at least a third of the letters are vowels.
    letters = "".join(word for word in words if word.isascii() and word.isalpha() and word.islower())
    if len(letters) > 120 and sum(map(letters.count, "aeiouy")) < 0.28 * len(letters):
        return True
    return sum(map(_is_unsayable, words)) > 0.4 * len(words)


def _is_unsayable(word: str) -> bool:
    if not re.sub("[-'’./]", "", word).isalpha():
        return not re.search("[a-z]{3}|^[-+\\d.,%/]+$", word)  # code and formulas have real words among their signs
    return bool(re.search("[\u0100-\u024f]{3}", word) or (len(word) > 4 and _UNSAYABLE.search(word.lower())))
