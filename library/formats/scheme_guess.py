"""Which MARC field a scheme belongs in, told from what it is called and from its concepts."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Protocol

from library.formats.scheme_mapping import DEWEY, GENRE, OTHER_CLASSES, TOPICAL, UDC, claim_of

# A field and code: the words that name that vocabulary, and what its concepts' URIs have in them.
_VOCABULARIES = {
    (DEWEY, ""): ("ddc ?[0-9]*|dewey", r"dewey|[/#:](ddc|dewey)[/#:]|/worldcat/ddc/"),
    (UDC, ""): ("udc|udk|universal decimal|evrensel onlu", r"udcdata\.info|[/#:]udc[/#:]"),
    (OTHER_CLASSES, "rvk"): ("rvk", r"rvk\.uni-regensburg\.de"),
    (OTHER_CLASSES, "bcl"): ("bcl|basisklassifikation", r"/terminology/bk/"),
    (OTHER_CLASSES, "msc"): ("msc ?20[0-9]0", r"msc20[0-9]0\.org"),
    (OTHER_CLASSES, "ykl"): ("ykl", r"[/:]ykl[/:]"),
    (GENRE, "lcgft"): ("lcgft", r"id\.loc\.gov/authorities/genreForms/"),
    (TOPICAL, "lcsh"): ("lcsh|library of congress subject headings", r"id\.loc\.gov/authorities/subjects/"),
    (TOPICAL, "mesh"): ("mesh|medical subject headings", r"id\.nlm\.nih\.gov/mesh/"),
    (TOPICAL, "gnd"): ("gnd|gemeinsame normdatei", r"d-nb\.info/gnd/"),
    (TOPICAL, "agrovoc"): ("agrovoc", r"aims\.fao\.org/aos/agrovoc/"),
    (TOPICAL, "fast"): ("^fast$", r"id\.worldcat\.org/fast/"),
    (TOPICAL, "eurovoc"): ("eurovoc", r"eurovoc\.europa\.eu/"),
    (TOPICAL, "stw"): ("stw", r"zbw\.eu/stw/"),
    (TOPICAL, "yso"): ("yso", r"yso\.fi/onto/yso/"),
    (TOPICAL, "aat"): ("aat", r"vocab\.getty\.edu/aat/"),
    (GENRE, ""): (
        # The whole name, since "soil types" and "life forms" are subjects.
        "^((doc|document|resource|material|publication|item|content|belge|yayın|kaynak) ?)?"
        "(types?|genres?|forms?|genre form|t[uü]r([uü]|ler|leri)?)$|^(thể loại|loại (hình )?tài liệu)$",
        r"purl\.org/(coar/resource_type|dc/dcmitype)/",
    ),
}
# Divisions whose names show a classification to be Dewey's (at 510) or UDC (at 51), and not a library's own numbers.
_LANDMARKS = {
    "15": "psych|psikoloji|tâm lý",
    "33": "econom|ekonomi|iktisat|kinh tế|wirtschaft",
    "34": "law|hukuk|luật|recht",
    "37": "education|eğitim|giáo dục|erziehung",
    "41": "linguisti|dil ?bilim|ngôn ngữ",
    "51": "mat[h]?emati|toán",
    "52": "astronom|gök ?bilim|thiên văn",
    "53": "physi|fizik|vật lý",
    "54": "chemi|kimya|hóa học|hoá học",
    "61": "medi[cz]in|medical|tıp|y học",
    "63": "agricultur|tarım|nông nghiệp|landwirtschaft",
}
_SAMPLE = 5000


class Described(Protocol):
    """A vocabulary's concept, or a stored topic."""

    @property
    def uri(self) -> str: ...

    @property
    def notation(self) -> str: ...

    @property
    def names(self) -> Mapping[str, str]: ...


def guess_field(
    slug: str, name: str, concepts: Iterable[Described] = (), taken: Iterable[tuple[str, str]] = ()
) -> tuple[str, str]:
    """A field and its $2 code. Both are empty if nothing tells, or if another scheme has `taken` them."""
    sample = list(islice(concepts, _SAMPLE))
    by_name = _by_name(slug) or _by_name(name)
    found = _by_uris(sample) or by_name or _by_notations(sample)
    if found and by_name == (GENRE, "") and found[0] != GENRE:  # types that were taken from a thesaurus
        found = by_name
    return found if found and found not in {claim_of(*other) for other in taken} else ("", "")


def _by_name(name: str) -> tuple[str, str] | None:
    words = " ".join(re.findall(r"[^\W_]+", name.lower()))
    return next((place for place, (names, _) in _VOCABULARIES.items() if re.search(rf"\b({names})\b", words)), None)


def _by_uris(concepts: list[Described]) -> tuple[str, str] | None:
    """The vocabulary that most of the URIs are from."""
    uris = [concept.uri for concept in concepts if concept.uri]
    uris = uris[:: len(uris) // 100 + 1]
    counts = Counter(place for place, (_, part) in _VOCABULARIES.items() for uri in uris if re.search(part, uri))
    return next((place for place, count in counts.most_common(1) if 2 * count > len(uris)), None)


def _by_notations(concepts: list[Described]) -> tuple[str, str] | None:
    names = {
        concept.notation: " ".join([getattr(concept, "name", ""), *concept.names.values()]).replace("İ", "i").lower()
        for concept in concepts
        if concept.notation
    }

    def has_landmarks(ending: str) -> bool:
        met = [bool(re.search(word, names[key + ending])) for key, word in _LANDMARKS.items() if key + ending in names]
        return 2 * sum(met) > len(met)

    if has_landmarks(""):
        # UDC leaves class 4 vacant. A Dewey vocabulary may write its divisions with two digits too.
        if any(notation.startswith("4") for notation in names):
            return DEWEY, ""
        is_whole = {"3", "5"} <= names.keys()
        return (UDC, "") if is_whole or any(notation.count(".") > 1 for notation in names) else None
    three_digits = sum(bool(re.fullmatch(r"\d{3}(\.\d+)?", notation)) for notation in names)
    return (DEWEY, "") if has_landmarks("0") and three_digits >= 0.9 * len(names) else None
