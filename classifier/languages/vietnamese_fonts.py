"""Vietnamese as it was typed before Unicode, in fonts that draw its letters in place of Western ones.

In TCVN3 (.VnTime) "Việt" is stored as "ViÖt", and in VNI (VNI-Times) as "Vieät". Font names are often lost or wrong,
so the words decide: each is read in all three ways, and the reading of the text is the one that makes most
syllables with fewest changes of font.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from classifier.languages.registry import analyser_for

TCVN3 = str.maketrans(
    "¡¢£¤¥¦§¨©ª«¬\xad®µ¶·¸¹»¼½¾ÆÇÈÉÊËÌÎÏÐÑÒÓÔÕÖ×ØÜÝÞßáâãäåæçèéêëìíîïñòóôõö÷øùúûüýþμ−",
    "ĂÂÊÔƠƯĐăâêôơưđàảãáạằẳẵắặầẩẫấậèẻẽéẹềểễếệìỉĩíịòỏõóọồổỗốộờởỡớợùủũúụừửữứựỳỷỹýỵàư",  # PDFs give μ and − for µ and \xad
)
_TONES = "\u0301\u0300\u0309\u0303\u0323"
VNI_SIGNS = {
    **dict(zip("ôöñæóòî", "ơưđỉĩịỵ", strict=True)),
    **dict(zip("ùøûõï", _TONES, strict=True)),
    **{sign: "\u0302" + tone for sign, tone in zip("âáàåãä", ["", *_TONES], strict=True)},
    **{sign: "\u0306" + tone for sign, tone in zip("êéèúüë", ["", *_TONES], strict=True)},
}
_VNI = str.maketrans(VNI_SIGNS | {sign.upper(): meant.upper() for sign, meant in VNI_SIGNS.items()})

# A hyphen before ơ and its tones is a PDF's ư.
_WORD = re.compile(r"(?:[A-Za-z\xa1-\u024f\u0300-\u036f\u1ea0-\u1ef9μ−]|(?<=[A-Za-z®§])-(?=[¬¥êëìíî]))+|\n")
# Pairs that nearly every line in these fonts has, and Unicode seldom.
_SIGN = re.compile(
    r"[\xa1-\xdeøùûõïäåãáàâéèëúñô](?:(?<=[a-z][\xa1-\xaa\xac\xb5-\xb9\xbc-\xde])|(?<=[®§¨©])[a-zA-Z\xa1-\xfe]"
    r"|(?<=[A-Z][¡-¬¸¹µ¶·])|(?<=[aoôöAOÔÖ][øùûõïØÙÛÕÏ])|(?<=[aeAE][äåãáàâÄÅÃÁÀÂ])|(?<=o[äåâ])|(?<=öô)|(?<=\bñ))"
)
_BEYOND_LATIN_1 = re.compile("[\u0100-\u024f\u1ea0-\u1ef9]")
_FOOTNOTED = re.compile("«?[A-Za-z]*[¹»®©¶§·]?")
_SHORT = 300  # characters: a title may have no sign
_COMMON = 15  # words of the dictionary that have the syllable
# What a change of font costs, against 1 to 7 for a word that makes no sense in its font.
_INTO_FONT, _BACK_IN_LINE, _BACK_AT_LINE_END = 3.0, 3.0, 0.1


def from_legacy_fonts(text: str) -> str:
    """The text with whatever is in TCVN3 or VNI in Unicode. All else stays exactly as it is."""
    if text.isascii():
        return text
    if len(text) > _SHORT or _BEYOND_LATIN_1.search(text):
        # Looking at a few lines spares nearly every text the reading of all its words.
        signs = (sign.start() for sign, _ in zip(_SIGN.finditer(text), range(200), strict=False))
        lines = (text[max(0, start - 80) : start + 80] for start in signs)
        if all(_converted(line) == line for line in lines):
            return text
    return _converted(text)


def _converted(text: str) -> str:
    words = _WORD.findall(text)
    fonts = _fonts(words)
    if not any(fonts):
        return text
    written = [_readings(word)[font][0] for word, font in zip(words, fonts, strict=True)]
    for place, word in enumerate(written):
        # TCVN3 has no toned capitals: another font draws the small letters large, so "Vµ" may be "VÀ".
        if fonts[place] and word != words[place] and not re.search("[a-z]", words[place]):
            beside = written[max(0, place - 1) : place] + written[place + 1 : place + 2]
            if word[0].isupper() and any(len(other) > 1 and other.isupper() for other in beside):
                written[place] = word.upper()
    remaining = iter(written)
    return _WORD.sub(lambda _word: next(remaining), text)


def _fonts(words: Sequence[str]) -> list[int]:
    """The font of each word on the cheapest way through them (Viterbi's algorithm)."""
    costs = [0.0, _INTO_FONT, _INTO_FONT]
    steps = []
    for word in words:
        best = min(costs)
        leader = costs.index(best)
        changed = (best + (_BACK_AT_LINE_END if word == "\n" else _BACK_IN_LINE), best + _INTO_FONT, best + _INTO_FONT)
        steps.append(bytes(font if costs[font] <= changed[font] else leader for font in range(3)))
        costs = [min(kept, new) + own for kept, new, (_, own) in zip(costs, changed, _readings(word), strict=True)]
    fonts, font = [], costs.index(min(costs))
    for step in reversed(steps):
        fonts.append(font)
        font = step[font]
    return fonts[::-1]


@lru_cache(maxsize=50_000)
def _readings(word: str) -> tuple[tuple[str, float], ...]:
    """What the word is in Unicode, TCVN3 and VNI, each with how little sense that makes."""
    as_is = _commonness(word)
    if word.isascii():
        foreign = 0.0 if as_is or len(word) == 1 else 0.7
        return (word, 0.0), (word, foreign), (word, foreign)
    if _BEYOND_LATIN_1.search(word):
        return (word, 0.0), (word, 7.0), (word, 7.0)
    if len(word) == 1 and not word.isalpha():  # © and × are seldom â and ì, but « is often ô
        return (word, 0.0), ("ô" if word == "«" else word, 0.0), (word, 0.0)
    meant = [_from_tcvn3(word), unicodedata.normalize("NFC", word.translate(_VNI))]
    known = [_commonness(reading) for reading in meant]
    is_odd = not _is_wordlike(word)
    if as_is:
        doubt = 1.0 if max(known) > 4 * as_is else 0.0
    elif not any(known):
        doubt = 0.0
    elif (len(word) < 3 and not (word[0].islower() and word[1:].isupper())) or _FOOTNOTED.fullmatch(word):
        doubt = 2.0
    else:
        doubt = 7.0 if is_odd else 3.5 if max(known) >= _COMMON else 2.0
    readings = [(word, doubt)]
    for reading, count in zip(meant, known, strict=True):
        if count:
            readings.append((reading, 1.0 if as_is > 4 * count else 0.0))
        else:  # a name or a loan word; or, if it reads well as it stands, one in another font
            fits = reading.isalpha() and (is_odd or len(reading) < len(word) or word.isupper())
            readings.append((reading, 1.5) if fits else (word, 3.0))
    return tuple(readings)


def _from_tcvn3(word: str) -> str:
    meant = word.replace("-", "ư").translate(TCVN3)
    # ư has the code of the soft hyphen, which many programs drop.
    restored = re.sub("(?<![ưƯ])(?=[ơờởỡớợ][a-z])", "ư", meant)
    if not _commonness(meant) and _commonness(restored):
        meant = restored
    if not any(map(str.isupper, meant[1:])):
        return meant
    return meant[0] + meant[1:].lower() if re.search("[a-z]", word) else meant.upper()


def _is_wordlike(word: str) -> bool:
    return word.isalpha() and "ª" not in word and (word.isupper() or len(word) == 1 or word[1:].islower())


def _commonness(syllable: str) -> int:
    return _syllables()[analyser_for("vi").respell(syllable.lower())] if _is_wordlike(syllable) else 0


@cache
def _syllables() -> Counter[str]:
    """How many words of pyvi's dictionary have each syllable. Importing pyvi would load its models."""
    package, vietnamese = find_spec("pyvi"), analyser_for("vi")
    assert package
    assert package.origin
    words = (Path(package.origin).parent / "models" / "words.txt").read_text("utf-8")
    counts: Counter[str] = Counter()
    for syllable, count in Counter(words.lower().split()).items():
        counts[vietnamese.respell(syllable)] += count
    counts["nguyễn"] += 200  # the commonest name is no word
    counts.update(dict.fromkeys(vietnamese.stop_words, 200))
    return counts
