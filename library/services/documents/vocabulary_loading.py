"""Loading a vocabulary, and then filing the records whose unknown headings it has."""

from typing import IO, Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from library.models import Scheme
from library.services.documents import unknown_headings
from library.services.topics.vocabularies import import_topics
from library.services.topics.vocabulary_changes import Summary


def load_vocabulary(stream: IO[bytes], name: str, user: User | None, *, dry_run: bool, **options: Any) -> Summary:
    """The options are those of `import_topics`."""
    summary = import_topics(stream, name, dry_run=dry_run, **options)
    scheme = None if dry_run else Scheme.objects.filter(slug=summary.scheme).first()
    if scheme and (settled := unknown_headings.settle_known(scheme.pk, user)):
        summary.scheme_notes.append(_("Unknown headings that now have a topic: %(count)d.") % {"count": settled})
    return summary
