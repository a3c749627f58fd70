"""Which field of a record a column's heading, or a JSON key, stands for."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from classifier.languages import plain_form
from library.formats.record import FURTHER_FIELDS, MAIN_SLUG, FormatError

# English and Dublin Core, then Turkish, then Vietnamese. Where a file has two columns for one field, the one
# named earlier here is taken and the other is kept as metadata.
HEADINGS = {
    "id": "id, external id, record id, document id, doc id, record number, accession number, "
    "kimlik, kayıt no, kayıt numarası, belge no, demirbaş no, demirbaş numarası, "
    "mã, mã số, mã tài liệu, số đăng ký cá biệt",
    "source": "id source",
    "title": "title, document title, headline, başlık, başlığı, eser adı, kitap adı, belge adı, makale adı, "
    "tiêu đề, nhan đề, tựa đề, tên tài liệu, tên sách, name, ad, adı, tên",
    "text": "text, full text, content, body, metin, tam metin, içerik, nội dung, văn bản, toàn văn",
    "topics": "topics, topic, categories, category, subjects, subject, labels, label, class, "
    "konular, konu, kategoriler, kategori, konu başlıkları, konu başlığı, sınıf, etiketler, etiket, "
    "chủ đề, chuyên mục, danh mục, thể loại, lĩnh vực, phân loại, nhãn",
    "label_source": "label source",
    "language": "language, lang, language iso, language code, dil, dili, yayın dili, ngôn ngữ",
    "authors": "authors, author, creator, creators, contributor author, yazarlar, yazar, yazarı, yazar adı, tác giả",
    "date": "date, date issued, issued, publication date, date published, published, year, publication year, "
    "date created, tarih, yayın tarihi, yayım tarihi, yıl, yayın yılı, yayım yılı, basım yılı, "
    "ngày, ngày xuất bản, ngày đăng, ngày phát hành, năm, năm xuất bản",
    "publisher": "publisher, yayınevi, yayıncı, yayımcı, yayınlayan, nhà xuất bản, nxb",
    "identifiers": "identifiers, identifier, isbn, issn, doi, identifier isbn, identifier issn, "
    "identifier doi, identifier uri, tanımlayıcı, định danh",
    "abstract": "abstract, description abstract, summary, description, özet, öz, açıklama, tóm tắt, mô tả",
    "rights": "rights, license, licence, copyright, haklar, telif, telif hakkı, lisans, bản quyền, giấy phép",
    "access": "access, access level, erişim, erişim düzeyi, quyền truy cập",
    "embargo_until": "embargo until, embargoed until, ambargo bitişi",
    "type": "type, document type, item type, resource type, publication type, tür, türü, belge türü, yayın türü, "
    "tez türü, loại tài liệu, loại hình tài liệu",
    "contributors": "contributors, contributor, contributor other, adviser, advisor, supervisor, contributor advisor, "
    "degree grantor, thesis degree grantor, editor, editors, contributor editor, translator, translators, "
    "contributor translator, illustrator, contributor illustrator, katkıda bulunanlar, danışman, tez danışmanı, "
    "hazırlayan, çeviren, çevirmen, người hướng dẫn, giảng viên hướng dẫn, chủ biên, dịch giả, người dịch",
    "other_titles": "other titles, other title, alternative title, title alternative, translated title, "
    "parallel title, english title, diğer başlık, ingilizce başlık, nhan đề khác, nhan đề song song, nhan đề tiếng anh",
    "other_abstracts": "other abstracts, other abstract, translated abstract, english abstract, ingilizce özet, "
    "tóm tắt tiếng anh",
    "author_keywords": "author keywords, keywords, keyword, anahtar kelimeler, anahtar kelime, anahtar sözcükler, "
    "từ khóa",
    "file": "file, file name, file path, path, dosya, dosya adı, dosya yolu, tệp, tên tệp, tập tin, "
    "tên tập tin, tên file, đường dẫn",
    "further_files": "further files",
    "filename": "original file name",
    "metadata": "metadata",
    # Written by exports.
    "marc": "marc",
    "schemes": "schemes",
    "scheme_sources": "scheme sources",
    "scheme_details": "scheme details",
    "unknown_headings": "unknown headings",
    "topic_details": "topic details",
    "librarian_keywords": "librarian keywords",
    "text_file": "text file",
    "held_as": "classmark id",
    "held_check": "classmark check",
}
# All columns of these add up, whatever their headings.
FROM_ALL_COLUMNS = frozenset({"identifiers", *FURTHER_FIELDS}) - {"type"}
LIST_FIELDS = FROM_ALL_COLUMNS | {"topics", "authors"}
# Each holds an object with a value for each scheme, by slug.
BY_SCHEME = frozenset({"schemes", "scheme_sources", "scheme_details", "unknown_headings"})
SCHEME = "scheme:"  # with a slug after it, both the field and the heading of a column of that scheme's topics
IGNORE = "ignore"
# What a librarian may map a column to, apart from a scheme.
TARGETS = (*list(HEADINGS)[: list(HEADINGS).index("marc")], IGNORE)

_SCHEME_HEADING = re.compile(r"(?:scheme ?: ?|schemes\.)([-\w]+)", re.IGNORECASE)
_DECORATION = re.compile(r"^(dc|dcterms)[.:_ ]|\[[^\]]*\]$|\((s|lar|ler)\)$")


def fold(heading: str) -> str:
    """A heading without case, accents, spaces or Dublin Core's prefix and language: BAŞLIK gives baslik."""
    bare = _DECORATION.sub("", heading.strip().lower())
    return "".join(filter(str.isalnum, plain_form(bare)))


def language_of(heading: str) -> str:
    """As DSpace states it, in dc.title[tr_TR], or as a heading such as "English title" does."""
    if found := re.search(r"\[([^\]]*)\]$", heading.strip()):
        return found[1]
    return "en" if re.search("english|ingilizce|tienganh", fold(heading)) else ""


_KNOWN = {
    fold(heading): (field, rank)
    for field, headings in HEADINGS.items()
    for rank, heading in enumerate(headings.split(", "))
}


def is_turkish_or_vietnamese(date_heading: str) -> bool:
    """Both languages put the day first."""
    field, rank = _usual(date_heading)
    return field == "date" and rank >= _KNOWN["tarih"][1]


def holds_topics(field: str | None) -> bool:
    return field is not None and (field == "topics" or field.startswith(SCHEME))


def scheme_field(slug: str) -> str:
    return "topics" if slug == MAIN_SLUG else SCHEME + slug


def slug_in(written: str) -> str:
    """The slug of `scheme:ddc`, or of `schemes.ddc` as a data frame flattens a record. Otherwise nothing."""
    return found[1].lower() if (found := _SCHEME_HEADING.fullmatch(written.strip())) else ""


@lru_cache(maxsize=256)
def once_metadata(headings: tuple[str, ...], fields: tuple[str | None, ...]) -> tuple[tuple[int, str], ...]:
    """The place and field of each column that gives topics, but is metadata where it is not mapped to a scheme."""
    return tuple(
        (place, field)
        for place, (heading, field) in enumerate(zip(headings, fields, strict=True))
        if field == "schemes" or (field and holds_topics(field) and _usual(heading)[0] in (None, *FURTHER_FIELDS))
    )


def check_mapping(columns: Mapping[str, str]) -> None:
    for heading, target in columns.items():
        if target not in TARGETS and not holds_topics(target):
            raise refusal_of_mapping(heading, target)


def refusal_of_mapping(heading: str, target: str, schemes: Sequence[str] = ()) -> FormatError:
    targets = ", ".join([*TARGETS, *schemes])
    return FormatError(f"The column “{heading}” cannot be mapped to “{target}”. Use one of: {targets}.")


def fields_for(
    headings: Sequence[str], columns: Mapping[str, str], schemes: Mapping[str, str] | None = None
) -> tuple[str | None, ...]:
    """For each heading its field, IGNORE, or None if it is kept as metadata.

    `columns` overrides. `schemes` gives the slug for each name of a scheme.
    """
    return _fields_for(tuple(headings), tuple(columns.items()), tuple(schemes.items()) if schemes else ())


@lru_cache(maxsize=256)
def _fields_for(
    headings: tuple[str, ...], columns: tuple[tuple[str, str], ...], schemes: tuple[tuple[str, str], ...]
) -> tuple[str | None, ...]:
    exact = {heading: (None if target == "metadata" else target, -1) for heading, target in columns}
    # A heading that is given exactly means that column alone: dc.title[en], and not dc.title[tr] too.
    loose = {fold(heading): claim for heading, claim in exact.items() if heading not in headings}
    slugs = {fold(name): slug for name, slug in schemes if fold(name)}
    if "classmark_id" in headings:  # an export's `type` is the field, even where a scheme has that name
        exact = {field: (field, 0) for field in FURTHER_FIELDS} | exact
    claims = [exact.get(heading) or loose.get(fold(heading)) or _unmapped(heading, slugs) for heading in headings]
    best: dict[str | None, int] = {}
    for field, rank in claims:
        best[field] = min(rank, best.get(field, rank))
    fields: list[str | None] = []
    for field, rank in claims:
        # "Topic 1" and "Topic 2" add up, as do ISBN and DOI, and all that are mapped to one field by hand.
        adds_up = field in LIST_FIELDS or holds_topics(field) or rank < 0
        wins = field in FROM_ALL_COLUMNS or (rank == best[field] and (adds_up or field not in fields))
        fields.append(field if wins else None)
    return tuple(fields)


def _unmapped(heading: str, slugs: Mapping[str, str]) -> tuple[str | None, int]:
    """A further scheme that is called Subjects gets that column, but none gets `topics` or another field's column."""
    if slug := slug_in(heading):
        return scheme_field(slug), 0
    folded, (field, rank) = fold(heading), _usual(heading)
    slug = slugs.get(folded) or slugs.get(folded.rstrip("0123456789"), "")
    if slug and (field in (None, *FURTHER_FIELDS) or (field == "topics" and rank and slug != MAIN_SLUG)):
        return scheme_field(slug), len(_KNOWN)  # last, so that an export's own column wins over old metadata
    return field, rank


def _usual(heading: str) -> tuple[str | None, int]:
    folded = fold(heading)
    if folded in _KNOWN:
        return _KNOWN[folded]
    field, rank = _KNOWN.get(folded.rstrip("0123456789"), (None, 0))
    return (field, rank) if field in LIST_FIELDS else (None, 0)
