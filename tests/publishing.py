"""Public documents, made quickly."""

from library.models import Document, Preferences
from tests.samples import record, take


def turn_catalogue(*, on):
    Preferences.objects.update_or_create(pk=1, defaults={"public_catalogue": on})


def publish(*titles, topics=("Weather",), access="public", **fields):
    """Archived at once, since they have topics."""
    records = [
        record(f"On {title}.", title=title, topics=topics, access=access, language="en", **fields) for title in titles
    ]
    return [Document.objects.get(pk=admission.document_id) for admission in take(*records)]


def rows(*documents):
    return Document.objects.filter(pk__in=[document.pk for document in documents])
