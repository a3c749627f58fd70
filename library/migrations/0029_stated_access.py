"""Earlier releases kept statements of access without heeding them. Such documents are closed now; none is opened."""

from collections import defaultdict
from datetime import date

from django.db import migrations
from django.db.models import Q

from library.formats.record import Record
from library.formats.records.values.access import STAFF, is_embargoed, stated_in

AT_ONCE = 5000


def close(apps, schema_editor):
    Document, Content = apps.get_model("library", "Document"), apps.get_model("library", "Content")
    noted = Content.objects.filter(marc__contains='"506"').values("pk")
    likely = Document.objects.filter(~Q(rights="") | ~Q(metadata={}) | Q(abstract__contains="mbargo"))
    closing = defaultdict(list)
    columns = ("pk", "rights", "metadata", "abstract")
    rows = (
        likely.exclude(content__marc__contains='"506"').values_list(*columns),
        Document.objects.filter(pk__in=noted).values_list(*columns, "content__marc"),
    )
    for key, rights, metadata, abstract, *marc in (row for own in rows for row in own.iterator(2000)):
        stated = stated_in(Record(rights=rights, metadata=metadata, abstract=abstract, marc="".join(marc)))
        values = [("access", STAFF)] if stated.access == STAFF else []
        values += [("embargo_until", date.fromisoformat(stated.embargo_until))] if is_embargoed(stated) else []
        for value in values:
            closing[value].append(key)
    for (name, value), keys in closing.items():
        for start in range(0, len(keys), AT_ONCE):
            Document.objects.filter(pk__in=keys[start : start + AT_ONCE]).update(**{name: value})


class Migration(migrations.Migration):
    dependencies = [("library", "0028_search_segments")]
    operations = [
        migrations.RunPython(close),
        migrations.RunSQL(["SET CONSTRAINTS ALL IMMEDIATE", "SET CONSTRAINTS ALL DEFERRED"]),
    ]
