"""Changing the name, the welcome and the logo that the public sees."""

import hashlib
import re
from typing import IO

from django.db import transaction
from django.utils.translation import gettext as _

from library.models import Action, Masthead
from library.services.base import audit
from library.services.base.errors import LibraryError

LARGEST_LOGO = 1_000_000
_IMAGES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "image/svg+xml": re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[?!].{0,4000}?)?<svg[\s>]", re.DOTALL),
}
_AUDITED = {"name": "name", "welcome": "welcome", "email": "email", "logo": "logo_digest"}


def media_type_of(logo: bytes) -> str:
    return next((media_type for media_type, start in _IMAGES.items() if start.match(logo[:8000])), "")


def read_logo(file: IO[bytes]) -> bytes:
    """It is known by its first bytes and kept as it is: only browsers ever decode it."""
    logo = file.read(LARGEST_LOGO + 1)
    if not media_type_of(logo):
        raise LibraryError(_("This is not a PNG, JPEG, WebP or SVG picture. Save the logo as one of those."))
    if len(logo) > LARGEST_LOGO:
        raise LibraryError(_("A logo can have up to 1 MB. Save it smaller: it is shown 48 pixels high."))
    return logo


@transaction.atomic
def change(*, logo: bytes | None = None, **texts: str) -> None:
    """An empty `logo` removes it."""
    before = Masthead.current()
    picture = (
        {} if logo is None else {"logo": logo, "logo_digest": hashlib.sha256(logo).hexdigest()[:16] if logo else ""}
    )
    after, _created = Masthead.objects.update_or_create(pk=1, defaults=texts | picture)
    values = ({name: getattr(one, field) for name, field in _AUDITED.items()} for one in (before, after))
    if changes := audit.differences(*values):
        audit.record(Action.SETTINGS, **changes)
