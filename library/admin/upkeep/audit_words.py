"""An audit entry's subject and details in the language of the pages. What users wrote stays as it is."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from django.core.exceptions import FieldDoesNotExist
from django.utils import timezone
from django.utils.formats import date_format, localize
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext_lazy as _

from library.models import Access, Action, AuditEntry, Document, Kind, LabelSource, Status
from library.services.accounts import roles
from library.services.base import jobs
from library.templatetags.classmark import language_title, percent

# A test holds this to the details that the source records.
TITLES = {
    "account": _("Account"),
    "alternative_names": _("Other names"),
    "backup_days": _("Days between backups"),
    "backups_kept": _("Backups to keep"),
    "barred": _("Barred from suggestions"),
    "broader": _("Broader topic"),
    "changed": _("Updated"),
    "chosen_kind": _("Kind"),
    "controlled": _("Controlled"),
    "count": _("Documents"),
    "created": _("Created"),
    "default_access": _("Access of arrivals"),
    "email": _("Contact address"),
    "fields": _("Fields"),
    "files": _("Files"),
    "heading": _("Heading"),
    "held": _("Kept in use"),
    "into": _("Merged into"),
    "logo": _("Logo"),
    "made": _("Made"),
    "marc_field": _("MARC field"),
    "marc_source": _("Vocabulary code ($2)"),
    "name": _("Name"),
    "names": _("Names"),
    "notation": _("Notation"),
    "number": _("Number"),
    "open": _("Account is open"),
    "public_catalogue": _("Public catalogue"),
    "retrain_automatically": _("Retrain automatically"),
    "role": _("Role"),
    "scheme": _("Scheme"),
    "seed_words": _("Seed words"),
    "shallowest_level": _("Shallowest level"),
    "slug": _("Short name"),
    "source": _("How the topics came"),
    "spot_check_share": _("Spot checks"),
    "target_precision": _("Target precision"),
    "to": _("New status"),
    "uri": _("URI"),
    "username": _("Username"),
    "verify_days": _("Days between checks of the files"),
    "welcome": _("Welcome"),
}
_CODES: dict[str, dict[str, Any]] = {
    "chosen_kind": dict(Kind.choices),
    "default_access": dict(Access.choices),
    "role": {role.name.lower(): title for role, title in roles.TITLES.items()},
    "source": dict(LabelSource.choices),
    "to": dict(Status.choices),
}


def subject_of(entry: AuditEntry) -> str:
    if entry.action in (Action.LIFT, Action.FILE_AGAIN) and entry.subject:
        slug, _hyphen, language = entry.subject.rpartition("-")
        return f"{slug}, {language_title(language)}" if slug else language_title(language)
    kind, _space, number = entry.subject.partition(" ")
    if entry.action == Action.CANCEL and kind in jobs.KINDS:
        return f"{jobs.KINDS[kind].label} {number}"
    return entry.subject


def details_of(entry: AuditEntry) -> list[tuple[str, str]]:
    return [(str(TITLES.get(name, name)), _in_words(name, value)) for name, value in entry.details.items()]


def _in_words(name: str, value: Any) -> str:
    match value:
        case {"from": None, "to": now}:
            return _in_words(name, now)
        case {"from": before, "to": now}:
            return f"{_in_words(name, before)} → {_in_words(name, now)}"
        case dict():
            value = "; ".join(f"{language_title(code)}: {_in_words(name, inner)}" for code, inner in value.items())
        case list():
            value = ", ".join(_in_words(name, inner) for inner in value)
        case bool():
            value = _("yes") if value else _("no")
        case int() | float() if name in ("target_precision", "spot_check_share"):
            value = percent(value)
        case int() | float() if name != "number":
            value = localize(value)
        case str() if name == "made":
            value = date_format(timezone.localtime(datetime.fromisoformat(value)), "SHORT_DATETIME_FORMAT")
        case str() if name == "fields":
            value = _field_title(value)
        case str():
            value = _CODES.get(name, {}).get(value, value)
    return "–" if value in (None, "") else Truncator(str(value)).chars(300)


def _field_title(name: str) -> str:
    if name == "keywords":  # a relation, which has no verbose name
        return str(_("Keywords"))
    with suppress(FieldDoesNotExist):
        return str(capfirst(Document._meta.get_field(name).verbose_name))  # type: ignore[union-attr]
    return str(_("Text")) if name == "text" else name
