"""A record as search engines and reference managers read it: Google Scholar's tags, and schema.org's data."""

import json
from collections.abc import Sequence
from typing import Any

from django.utils.safestring import SafeString, mark_safe

from library.formats.citations import Citation
from library.models import Document

_KINDS = {
    "article": "ScholarlyArticle",
    "conference paper": "ScholarlyArticle",
    "book": "Book",
    "chapter": "Chapter",
    "report": "Report",
}
_WITHIN = {"conference paper": "conference_title", "chapter": "inbook_title"}
_OUT_OF_SCRIPT = {ord(mark): f"\\u{ord(mark):04x}" for mark in "<>&"}


def scholar_tags(citation: Citation, pdf_url: str) -> list[tuple[str, str]]:
    issuer = "publisher"
    if citation.is_thesis or citation.type == "report":
        issuer = "dissertation_institution" if citation.is_thesis else "technical_report_institution"
    tags = [
        ("title", citation.title),
        *(("author", name) for name in citation.authors),
        # Scholar takes a whole date or a year, and nothing in between.
        ("publication_date", citation.date.replace("-", "/") if len(citation.date) == 10 else citation.date[:4]),
        (issuer, citation.issued_by),
        (_WITHIN.get(citation.type, "journal_title"), citation.within),
        ("volume", citation.volume),
        ("issue", citation.issue),
        ("firstpage", citation.first_page),
        ("lastpage", citation.last_page),
        ("doi", citation.doi),
        ("isbn", citation.isbn),
        ("issn", citation.issn),
        ("language", citation.language),
        ("keywords", "; ".join(citation.keywords)),
        ("abstract_html_url", citation.url),
        ("pdf_url", pdf_url),
    ]
    return [(f"citation_{name}", value) for name, value in tags if value]


def linked_data(
    citation: Citation, document: Document, topics: Sequence[str], files: Sequence[tuple[str, str]]
) -> SafeString:
    """JSON-LD, to stand inside a <script>. `files` are names with their addresses."""

    def named(kind: str, *names: str) -> list[dict[str, str]]:
        return [{"@type": kind, "name": name} for name in names if name]

    kind = "Thesis" if citation.is_thesis else _KINDS.get(citation.type, "CreativeWork")
    data: dict[str, Any] = {
        "@context": "https://schema.org",
        "@type": kind,
        "@id": citation.url,
        "url": citation.url,
        "name": citation.title,
        "alternateName": [other["text"] for other in document.other_titles],
        "author": named("Person", *citation.authors),
        "editor": named("Person", *citation.editors),
        "datePublished": citation.date,
        "publisher": named("Organization", citation.issued_by),
        "isPartOf": named("Periodical" if citation.type == "article" else "CreativeWork", citation.within),
        "inLanguage": citation.language,
        "abstract": citation.abstract,
        "keywords": citation.keywords,
        "about": named("Thing", *topics),
        "identifier": document.identifiers,
        "isbn": citation.isbn if kind == "Book" else "",
        "sameAs": f"https://doi.org/{citation.doi}" if citation.doi else "",
        "license" if document.rights.startswith(("http://", "https://")) else "copyrightNotice": document.rights,
        "encoding": [{"@type": "MediaObject", "name": name, "contentUrl": url} for name, url in files],
    }
    written = json.dumps({name: value for name, value in data.items() if value}, ensure_ascii=False)
    return mark_safe(written.translate(_OUT_OF_SCRIPT))
