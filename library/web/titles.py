"""Types, roles and languages, in the language of the interface."""

from django.conf.locale import LANG_INFO
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from library.models import Document

TYPE_TITLES = {
    "article": _("article"),
    "book": _("book"),
    "chapter": _("chapter"),
    "conference paper": _("conference paper"),
    "report": _("report"),
    "thesis": _("thesis"),
    "bachelor's thesis": _("bachelor's thesis"),
    "master's thesis": _("master's thesis"),
    "doctoral thesis": _("doctoral thesis"),
}
ROLE_TITLES = {
    "adviser": _("adviser"),
    "institution": _("institution"),
    "editor": _("editor"),
    "translator": _("translator"),
    "illustrator": _("illustrator"),
}


def type_title(name: str) -> str:
    return str(TYPE_TITLES.get(name.lower(), name))


def language_title(code: str) -> str:
    """The name of a document's language. Django's own filter fails on a code that it does not know."""
    name = LANG_INFO.get(code, {}).get("name")
    return gettext(name) if name else code or "–"


def contributors_by_role(document: Document) -> list[tuple[str, list[str]]]:
    roles: dict[str, list[str]] = {}
    for one in document.contributors:
        roles.setdefault(str(ROLE_TITLES.get(one["role"], one["role"] or _("contributors"))), []).append(one["name"])
    return list(roles.items())
