"""Finding and making schemes, and checking their settings."""

import re
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from library.formats.scheme_guess import guess_field
from library.formats.scheme_mapping import MARC_FIELDS, OTHER_CLASSES, TOPICAL, claim_of
from library.models import MAIN, Action, Scheme
from library.services.base import audit, deciding_again, locks
from library.services.base.errors import LibraryError
from library.services.topics.topic_tree import name_key, tidy

_SETTINGS = ("name", "chosen_kind", "target_precision", "shallowest_level", "controlled", "marc_field", "marc_source")


def all_schemes() -> list[Scheme]:
    """The main one first. Nearly every request asks, and the ORM would take longer than the query."""
    return list(Scheme.objects.raw("SELECT * FROM library_scheme ORDER BY id"))


def main_scheme() -> Scheme:
    return Scheme.objects.get(pk=MAIN)


def scheme_named(slug: str | None) -> Scheme:
    """Whatever names no scheme means the main one."""
    known = all_schemes()
    if not slug:
        return known[0]
    if found := [scheme for scheme in known if scheme.slug == slug.strip().lower()]:
        return found[0]
    message = _("There is no scheme “%(slug)s”. The schemes: %(slugs)s.")
    raise LibraryError(message % {"slug": slug, "slugs": ", ".join(scheme.slug for scheme in known)})


def scheme_with_id(scheme_id: int) -> Scheme:
    if scheme := Scheme.objects.filter(pk=scheme_id).first():
        return scheme
    raise LibraryError(_("This scheme has been removed."))


def settings_of(scheme: Scheme) -> dict[str, Any]:
    """What an administrator can change."""
    return {name: getattr(scheme, name) for name in _SETTINGS}


@transaction.atomic
def create_scheme(slug: str, name: str = "", **settings: object) -> Scheme:
    """It starts with the main scheme's target, and with the MARC field that its name suggests."""
    locks.take(locks.Lock.TOPIC_NAMES)
    scheme = Scheme(slug=slug.strip().lower(), target_precision=main_scheme().target_precision)
    if not (settings.get("marc_field") or settings.get("marc_source")):
        taken = [(other.marc_field, other.marc_source) for other in all_schemes()]
        settings["marc_field"], settings["marc_source"] = guess_field(slug, name, taken=taken)
    save_with(scheme, {"name": name.strip() or slug.strip(), **settings})
    stated = {name: value for name, value in settings_of(scheme).items() if value and name != "name"}
    audit.record(Action.ADD_SCHEME, scheme.name, slug=scheme.slug, **stated)
    deciding_again.place_all(scheme.pk)
    return scheme


def save_with(scheme: Scheme, values: Mapping[str, object]) -> None:
    """Check and store these settings. The caller holds the lock on topics' names."""
    for name, value in values.items():
        setattr(scheme, name, value)
    scheme.control_chosen |= "controlled" in values
    scheme.name, scheme.marc_source = tidy(scheme.name), scheme.marc_source.strip().removeprefix("$2").strip().lower()
    try:
        scheme.full_clean(validate_unique=False)
    except ValidationError as error:
        field, causes = next(iter(error.message_dict.items()))
        title = capfirst(Scheme._meta.get_field(field).verbose_name)  # type: ignore[union-attr]
        raise LibraryError(f"{title} “{getattr(scheme, field)}”: {' '.join(causes)}") from None
    if cause := _marc_fault(scheme) or _clash(scheme):
        raise LibraryError(cause)
    scheme.save()


def _marc_fault(scheme: Scheme) -> str:
    field, code = scheme.marc_field, scheme.marc_source
    if field and field not in MARC_FIELDS:
        return _("The MARC field must be one of %(fields)s.") % {"fields": ", ".join(MARC_FIELDS)}
    if code and not field:
        return _("Choose the MARC field that the code “%(code)s” belongs to.") % {"code": code}
    if code and not re.fullmatch(r"(?!local/)[a-z0-9][a-z0-9./_-]*", code):
        return _("“%(code)s” cannot be a vocabulary code. Give one such as gnd or lcsh.") % {"code": code}
    if not code and (field == OTHER_CLASSES or (field == TOPICAL and not scheme.is_main)):
        return _("Several vocabularies share field %(field)s, so give this one’s code ($2) too.") % {"field": field}
    return ""


def _clash(scheme: Scheme) -> str:
    """Why people, or an import, could not tell it from another scheme."""
    for other in Scheme.objects.exclude(pk=scheme.pk):
        names = {"name": other, "slug": other.slug}
        if other.slug == scheme.slug:
            return _("The scheme “%(name)s” already has the short name “%(slug)s”. Choose another.") % names
        if name_key(scheme.name) in (name_key(other.name), name_key(str(other))):
            return _("There is already a scheme called “%(name)s”. Choose another name.") % names
        if scheme.marc_field and _marc_place(scheme) == _marc_place(other):
            return _("The scheme “%(name)s” already has this place in MARC. Choose another field or code.") % names
    return ""


def _marc_place(scheme: Scheme) -> tuple[str, str]:
    return claim_of(scheme.marc_field, scheme.marc_source)
