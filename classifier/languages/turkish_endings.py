"""The endings of Turkish nouns, for search.

Snowball's stemmer needs vowel harmony, so it fails on words typed without accents, and it often gives a noun and its
inflections different stems (ekonomi, ekonomisi). Here whatever could be an ending is taken off until nothing is left to
take. That also shortens the bare noun, and so all its forms meet.
"""

import re

# Endings that are hard to mistake may leave two letters (evler). The others must leave four (kale is not kal).
_CLEAR = re.compile(r"(?<=..)(?:l[ae]r|(?<=[lmnrvyz])d[ae]n?|(?<=[cfhkpst])t[ae]n?)$")
_DOUBTFUL = re.compile(
    r"""(?<=....)(?:
        [dt][iu]r | (?<=[aen])ki | [mn][iu]z | d[ae] | (?<=[^aeiou])l[ae]
        | [aeiu] | (?<=[aeiou])[nsy] | (?<=[iu])m
    )$""",
    re.VERBOSE,
)
_HARDENED = {"b": "p", "d": "t", "g": "k"}
_SOFTENED = {"p": "b", "t": "d", "k": "ğ"}
# These double their last consonant before a vowel: zammı, not zamı. Without it, zam would find zaman, and hat hata.
_DOUBLED = {"ret": "redd", "tıp": "tıbb", "zıt": "zıdd"} | {
    word: word + word[-1]
    for word in ("af", "hac", "had", "hak", "hat", "haz", "his", "sır", "sir", "şık", "üs", "zam", "zan")
}
_LONGEST = 60


def strip(word: str) -> str:
    """The stem of a word that is in lower case and has no accents."""
    if len(word) > _LONGEST or not word.isalpha():
        return word
    while ending := _CLEAR.search(word) or _DOUBTFUL.search(word):
        word = word[: ending.start()]
    return word[:-1] + _HARDENED.get(word[-1], word[-1]) if len(word) > 3 else word


def inflect(word: str) -> list[str]:
    """Forms of a noun so short that `strip` leaves part of their ending: yolu, evin, suyu."""
    vowels = re.findall("[aeıioöuü]", word)
    if not (1 < len(word) < 4 and vowels and word.isalpha()):
        return []
    narrow = dict(zip("aıeiouöü", "ııiiuuüü", strict=True))[vowels[-1]]
    wide = "a" if vowels[-1] in "aıou" else "e"
    if word[-1] == vowels[-1]:
        return [word + ending for ending in (f"y{narrow}", f"y{wide}", f"s{narrow}", f"n{narrow}n", f"d{wide}")]
    stems = dict.fromkeys([word, word[:-1] + _SOFTENED.get(word[-1], word[-1])])
    if word in _DOUBLED:
        stems = dict.fromkeys([_DOUBLED[word]])
    return [stem + ending for stem in stems for ending in (narrow, wide, f"{narrow}n")]
