"""Finding and making schemes."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from library.models import MAIN, Action, Scheme
from library.services.base import audit, locks
from library.services.base.errors import LibraryError


def all_schemes() -> list[Scheme]:
    """The main one first."""
    return list(Scheme.objects.all())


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


@transaction.atomic
def create_scheme(slug: str, name: str = "", **settings: object) -> Scheme:
    """It starts with the main scheme's target."""
    locks.take(locks.Lock.TOPIC_NAMES)
    settings = {"target_precision": main_scheme().target_precision, **settings}
    scheme = Scheme(slug=slug.strip().lower(), name=name.strip() or slug.strip(), **settings)
    try:
        scheme.full_clean()
    except ValidationError as error:
        raise LibraryError(f"{slug}: {' '.join(error.messages)}") from None
    scheme.save()
    audit.record(Action.SETTINGS, scheme.name)
    return scheme
