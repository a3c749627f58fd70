"""Which of a record's other fields the public may see: only those that are known to describe the document.

A column of any other name may hold a grade, a borrower or a remark that was never meant to leave the library.
"""

import re
from functools import lru_cache

from library.formats.citations import PARTS
from library.formats.internal_fields import is_internal, words_of

# A repository has shown the fields of these schemas to everybody already.
_OF_A_STANDARD = re.compile(r"(dc|dcterms|oaire|datacite|thesis|bibo|prism)[.:]|description\.", re.IGNORECASE)
_SAID_TO_BE_PUBLIC = re.compile(r"(?<!\bnot )(?<!\bnot for )(?<!\bkhong )\b(public|herkese acik(?! degil)|cong khai)\b")
# As `words_of` spells them.
_DESCRIPTIVE = (
    # What the readers of Dublin Core and MARC keep.
    "format, source, relation, coverage, type, other subjects, other dates, names in original script, contributor, "
    "alternative, other titles, extent, medium, spatial, temporal, audience, is part of, has part, is version of, "
    "has version, bibliographic citation, "
    "subtitle, original title, edition, series, series title, place, place of publication, publisher place, "
    "physical description, page count, number of pages, num pages, chapter, conference, conference name, event, "
    "degree, discipline, department, faculty, school, institute, institution, university, programme, program, "
    "funder, funding, sponsorship, licence, license, doi, isbn, issn, call number, shelf, shelfmark, shelf mark, "
    "collection, ddc, udc, lcc, "
    "alt baslik, baski, basim, seri, dizi, yayin yeri, sayfa, sayfa sayisi, derece, universite, enstitu, fakulte, "
    "bolum, anabilim dali, ana bilim dali, bilim dali, yer numarasi, raf, koleksiyon, "
    "phu de, lan xuat ban, tung thu, noi xuat ban, so trang, mo ta vat ly, hoc vi, truong, khoa, nganh, "
    "chuyen nganh, ky hieu xep gia, bo suu tap"
)
_NAMES = {*_DESCRIPTIVE.split(", "), *PARTS}


@lru_cache(maxsize=4096)
def is_kept_from_public(name: str) -> bool:
    words = words_of(name)
    return is_internal(name) or not (words in _NAMES or _OF_A_STANDARD.match(name) or _SAID_TO_BE_PUBLIC.search(words))
