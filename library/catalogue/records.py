"""A record's page, its files and its citation, at an address that lasts."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import wraps
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponsePermanentRedirect
from django.shortcuts import redirect
from django.utils.formats import localize
from django.utils.http import content_disposition_header
from django.utils.text import Truncator
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from library.catalogue import markup
from library.catalogue.entries import entries_of, listing_of
from library.catalogue.frame import View, notice, public, show
from library.formats.citations import Citation, doi_in
from library.formats.record import Record, as_text
from library.models import CATALOGUE_FIELDS, Document
from library.services.documents import excerpts, file_lists, placements, publications
from library.services.documents.keywords import keywords_of
from library.services.documents.visibility import Visibility
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_tree import current_tree
from library.web import addresses, titles, transfers

RELATED = 6
OPENING = 1500  # characters of the text, for a record without an abstract
OTHER_FIELDS = 60
_RELATING_WORDS = 16
_CITATIONS: dict[str, tuple[str, Callable[[Citation], str]]] = {
    "ris": ("application/x-research-info-systems", Citation.as_ris),
    "bib": ("application/x-bibtex", Citation.as_bibtex),
}


@dataclass(frozen=True)
class Download:
    name: str
    kind: str  # its ending, in capitals
    size: int
    url: str


def of_a_record(view: View) -> View:
    """The view is given the document. An address that was public once says what became of it."""

    @public
    @wraps(view)
    def find(
        request: HttpRequest, visible: Visibility, number: str, check: str = "", **others: str
    ) -> HttpResponseBase:
        def is_meant(created_at: datetime) -> bool:
            return not check or addresses.record_key(int(number), created_at).endswith(check)

        rest = request.get_full_path().split("/", 4)[4]
        document = visible.documents().named().select_related("keywords").filter(pk=number).first()
        if document and is_meant(document.created_at):
            if check:
                return view(request, document, **others)
            return HttpResponsePermanentRedirect(_path(document) + rest)
        if not (gone := publications.fate(int(number), visible)) or not is_meant(gone.created_at):
            raise Http404
        if gone.merged_into:
            return HttpResponsePermanentRedirect(_path(gone.merged_into) + rest)
        cause = _("The library has withdrawn this record from its public catalogue.")
        return notice(request, 410, _("This record was withdrawn"), cause)

    return find


@of_a_record
def show_record(request: HttpRequest, document: Document) -> HttpResponse:
    citation, files, topics = _citation(request, document), _files(document), _topics(document)
    keywords = document.author_keywords or keywords_of(document)
    opening = "" if document.withheld else excerpts.first_characters([document.pk], OPENING + 1)[document.pk].strip()
    names = [label for _scheme, own in topics for _key, label in own]
    is_pdf = document.media_type == "application/pdf"
    links = [(file.name, addresses.absolute(request, file.url)) for file in files]
    context = {
        "document": document,
        "path": _path(document),
        "canonical": citation.url,
        "type": titles.type_title(document.type),
        "citation": citation,
        "in_words": citation.in_words(titles.type_title(document.type).capitalize()),
        "description": Truncator(citation.abstract or " ".join(opening.split())).chars(200),
        "opening": "" if document.abstract else Truncator(opening).chars(OPENING),
        "has_text": bool(opening) and not files,
        "files": files,
        "topics": topics,
        "keywords": keywords,
        "keywords_are_the_authors": bool(document.author_keywords),
        "contributors": titles.contributors_by_role(document),
        "identifiers": [(one, _link_to(one)) for one in document.identifiers],
        "rights_url": _link_to(document.rights),
        "other_fields": [(name, as_text(value)) for name, value in list(document.metadata.items())[:OTHER_FIELDS]],
        "related": entries_of(_related(document), brief=True),
        "scholar_tags": markup.scholar_tags(citation, links[0][1] if files and is_pdf else ""),
        "linked_data": markup.linked_data(citation, document, names, links),
    }
    return show(request, "record.html", Truncator(str(document)).chars(500), context)


@of_a_record
def cite(request: HttpRequest, document: Document, ending: str) -> HttpResponse:
    citation, (media_type, write) = _citation(request, document), _CITATIONS[ending]
    disposition = content_disposition_header(as_attachment=True, filename=f"{citation.key}.{ending}")
    return HttpResponse(write(citation), f"{media_type}; charset=utf-8", headers={"Content-Disposition": disposition})


@of_a_record
def download(request: HttpRequest, document: Document, sha256: str = "") -> HttpResponseBase:
    if document.withheld:
        cause = _("This document is under embargo until %(day)s.") % {"day": localize(document.embargo_until)}
        return notice(request, 403, _("Under embargo"), cause)
    if sha256 and sha256 not in file_lists.checksums(file_lists.files_of(document)):
        # A corrected file has another address. Whoever kept the old one finds the new on the record's page.
        return redirect(_path(document))
    return transfers.inline(transfers.download(document, sha256))


def _path(document: Document) -> str:
    return addresses.record_path(document.pk, document.created_at)


def _citation(request: HttpRequest, document: Document) -> Citation:
    fields: dict[str, Any] = {name: getattr(document, name) for name in CATALOGUE_FIELDS}
    fields["title"] = document.title or str(document)
    return Citation.of(Record(**fields), addresses.absolute(request, _path(document)))


def _files(document: Document) -> list[Download]:
    return [
        Download(
            file["name"],
            PurePosixPath(file["name"]).suffix[1:6].upper(),
            file["size"],
            addresses.file_path(document.pk, document.created_at, file),
        )
        for file in file_lists.files_of(document)
    ]


def _topics(document: Document) -> list[tuple[str, list[tuple[int, str]]]]:
    """By scheme."""
    schemes, language, found = {scheme.pk: scheme for scheme in all_schemes()}, get_language(), []
    for placed in placements.of([document])[document.pk] if len(schemes) > 1 else [document]:
        tree = current_tree(placed.scheme_id)
        if placed.scheme_id in schemes and (own := tree.live_ids(placed.topics)):
            found.append((str(schemes[placed.scheme_id]), [(key, tree.label(key, language)) for key in own]))
    return found


def _related(document: Document) -> list[Document]:
    """The best matches for its title and its first keywords, none of which is taken for an operator."""
    words = re.findall(r"\w{2,40}", " ".join([document.title[:500], *keywords_of(document)[:4]]))
    words = [word for word in dict.fromkeys(words) if word not in ("AND", "OR", "NOT")][:_RELATING_WORDS]
    found = listing_of(RELATED + 1, q=" ".join(words), match="best")[: RELATED + 1] if words else []
    return [other for other in found if other.pk != document.pk][:RELATED]


def _link_to(identifier: str) -> str:
    if doi := doi_in(identifier):
        return f"https://doi.org/{quote(doi)}"
    if handle := re.fullmatch(r"hdl:(\S+)", identifier):
        return f"https://hdl.handle.net/{quote(handle[1])}"
    return identifier if re.fullmatch(r"https?://\S+", identifier) else ""
