"""A small library with a public catalogue, and reading its pages."""

from django.core.cache import cache
from lxml import html

from library.models import Document
from library.services.promise import preferences
from library.web.addresses import record_path
from tests.formats.describing.typesetting import pdf
from tests.importing import lines, run_import, zipped

PDF = pdf("The tides of the strait were measured for a year.")
PUBLIC = {"access": "public", "language": "en"}
RECORDS = [
    {
        **PUBLIC,
        "id": "tides",
        "title": "Tides & currents of the </script> Bosphorus",
        "authors": ["Kaya, Deniz", "Smith, Jo"],
        "date": "2020-03-14",
        "type": "doctoral thesis",
        "contributors": [{"name": "Ege University", "role": "institution"}],
        "identifiers": ["doi:10.1234/tides_1", "javascript:alert(1)"],
        "abstract": "Tidal currents were measured in the strait.",
        "topics": ["Science > Oceans"],
        "file": "tides.pdf",
        "further_files": ["data.csv"],
        "metadata": {"series": "Sea papers", "provenance": "Given by a donor"},
    },
    {
        **PUBLIC,
        "id": "waves",
        "title": "Waves and currents",
        "text": "Ocean waves.",
        "date": "2019",
        "topics": ["Science > Oceans"],
    },
    {**PUBLIC, "id": "bread", "title": "Ekmek yapımı", "text": "Ekşi maya.", "language": "tr", "topics": ["Food"]},
    {"id": "closed", "title": "Submarine currents", "text": "Sonar.", "access": "readers", "topics": ["Navy"]},
]


def open_catalogue():
    cache.clear()
    run_import("records.zip", zipped({"records.jsonl": lines(*RECORDS), "tides.pdf": PDF, "data.csv": "a,b\n1,2\n"}))
    preferences.change(public_catalogue=True)


def document(name):
    return Document.objects.get(external_id=name)


def address(name):
    return record_path(document(name).pk, document(name).created_at)


def page(client, url, **options):
    reply = client.get(url, **options)
    assert reply.status_code == 200
    return html.fromstring(reply.content.decode())


def texts(tree, path):
    return [" ".join(node.text_content().split()) for node in tree.xpath(path)]
