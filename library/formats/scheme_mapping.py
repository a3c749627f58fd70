"""Where a scheme's topics stand in MARC and Dublin Core, as readers and writers are told it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from library.formats.decimal_numbers import broad_spelling

MAIN_SLUG = "main"

UDC, DEWEY, OTHER_CLASSES, TOPICAL, PLACES, GENRE, LOCAL = "080", "082", "084", "650", "651", "655", "690"
MARC_FIELDS = (TOPICAL, PLACES, GENRE, LOCAL, UDC, DEWEY, OTHER_CLASSES)
CLASS_FIELDS = (UDC, DEWEY, OTHER_CLASSES)
# The classifications that have a field to themselves, by the codes that Dublin Core knows them by.
CLASSIFICATIONS = {"ddc": DEWEY, "udc": UDC}

# With the letters that some agencies put before it: j for children's books, C for Canadian ones.
_DEWEY_NUMBER = re.compile(r"\[?j?C?(\d{3}(?:\.\d+)?)(?!\d)")
_UDC_NUMBER = re.compile(r"\d[\d.]*")


def claim_of(tag: str, source: str) -> tuple[str, str]:
    """What no two schemes may share. In 080 and 082, $2 gives only the edition."""
    return tag, "" if tag in (UDC, DEWEY) else source.lower()


@dataclass(frozen=True, slots=True)
class SchemeMapping:
    slug: str = MAIN_SLUG
    tag: str = ""  # one of MARC_FIELDS; empty if the scheme states none
    source: str = ""  # the code in $2
    # If the main scheme states no field: the field and code of the classification that its notations evidently are.
    evident: tuple[str, str] | None = None
    controlled: bool = False
    has_uri: Callable[[str], bool] = lambda uri: False
    # Given a number and then its broader ones: the first that is a notation of the scheme, or "".
    first_notation: Callable[[Sequence[str]], str] = lambda numbers: ""

    @property
    def claim(self) -> tuple[str, str]:
        return self.evident or claim_of(self.tag, self.source)

    @property
    def local_code(self) -> str:
        """Its $2 in 650, for topics that have no other field to go to."""
        return f"local/{self.slug}"

    @property
    def takes_every_thesaurus(self) -> bool:
        return self.slug == MAIN_SLUG and self.tag in ("", TOPICAL) and not self.source

    def class_of(self, written: str) -> str:
        """The deepest class that the scheme has for a number; else the number; "" for what is no class number."""
        tag = self.claim[0]
        if self.first_notation([written]):
            return written
        if tag == DEWEY:
            written = re.sub("[/'′]", "", written)  # the marks at which it may be cut short: 005.13/3
            written = re.sub(r"^\d\d?(?=\.\d)", lambda stem: stem[0].zfill(3), written)  # a spreadsheet's 4.019
            found = _DEWEY_NUMBER.match(written)
            if not found or written.endswith(" s"):  # [Fic], B for biography, or the number of the book's series
                return ""
            numbers = _dewey_and_broader(found[1])
        else:
            found = _UDC_NUMBER.match(written) if tag == UDC else None
            numbers = [written, *(_shortened(found[0], 1) if found else ())]
        return self.first_notation(numbers) or ("" if self.evident else numbers[0])

    def number_of(self, notation: str, name: str) -> str:
        """What a topic is in a field of class numbers. One that a spreadsheet made has its number as its name."""
        if self.tag not in CLASS_FIELDS:
            return ""
        number = notation or (name if re.fullmatch(r"([A-Z]{1,3} ?)?\d\S*", name) else "")
        if self.tag != DEWEY or not number:
            return number
        # A Dewey number has three digits or more, so the division 53 is written 530.
        if self.class_of(padded := number.ljust(3, "0")) == number or name == broad_spelling(number) != number:
            return padded
        return number if self.class_of(number) else ""


ONE_SCHEME = (SchemeMapping(),)


def scheme_for(qualifier: str, mappings: Sequence[SchemeMapping]) -> SchemeMapping | None:
    """The scheme that Dublin Core means by "ddc" or "lcsh" after dc.subject, or by "type"."""
    if qualifier == "type":
        return min((one for one in mappings if one.tag == GENRE), key=lambda one: bool(one.source), default=None)
    if tag := CLASSIFICATIONS.get(qualifier):
        return next((one for one in mappings if one.claim[0] == tag), None)
    coded = [one for one in mappings if qualifier and one.claim[1] == qualifier]
    named = [one for one in mappings if one.slug == qualifier]
    return min(coded or named, key=lambda one: one.tag != TOPICAL, default=None)


def scheme_with_uri(uris: Iterable[str], mappings: Sequence[SchemeMapping]) -> SchemeMapping | None:
    return next((one for uri in uris for one in mappings if one.has_uri(uri)), None)


def _shortened(number: str, shortest: int) -> list[str]:
    return [number[:end] for end in range(min(len(number), 200), shortest - 1, -1) if number[end - 1] != "."]


def _dewey_and_broader(number: str) -> list[str]:
    """Vocabularies write the division above 531 as 53 or as 530, and its main class as 5 or as 500."""
    return [*_shortened(number, 2), f"{number[:2]}0", number[0], f"{number[0]}00"]
