"""A real Classmark on loopback, harvested by a public client and by this library."""

import pytest
from oaipmh_scythe import Scythe

from library.models import Document
from library.services.harvesting import repositories
from tests.importing import catalogue, labels_in, lines, numbered, work
from tests.service import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.django_db]
COUNT = 205  # two pages


@pytest.fixture(scope="module")
def other(service):
    service.patch("settings/", json={"public_catalogue": True, "retrain_automatically": False}).raise_for_status()
    records = numbered(COUNT, topics=["Nature > Weather"], language="en", access="public")
    service.post("imports/", files={"file": ("all.jsonl", lines(*records))}).raise_for_status()
    wait_for(lambda: service.sql("SELECT count(*) FROM library_publication") == [(COUNT,)], "the import")
    return service


def test_a_public_client_can_use_every_verb(other):
    with Scythe(f"{other.url}/oai") as client:
        assert client.identify().deletedRecord == "persistent"
        assert "marcxml" in [one.metadataPrefix for one in client.list_metadata_formats()]
        nature, _weather = client.list_sets()
        headers = list(client.list_identifiers(set_=nature.setSpec))
        titles = [record.metadata["title"][0] for record in client.list_records()]
        assert sorted(titles) == sorted(f"Title {number}" for number in range(COUNT))
        assert len(headers) == COUNT
        assert titles[0] in client.get_record(headers[0].identifier, "marcxml").raw


@pytest.mark.parametrize("format", repositories.FORMATS)
def test_a_second_library_follows_its_changes(other, format):
    other.sql("UPDATE library_document SET access = 'public', title = 'Title ' || external_id")
    repository = repositories.add(f"{other.url}/oai", None, format=format)
    work()
    assert sorted(catalogue("title", "access")) == sorted((f"Title {n}", "public") for n in range(COUNT))
    assert labels_in("main") == [["Weather"]] * COUNT

    other.sql("UPDATE library_document SET title = 'Mended' WHERE external_id = '1'")
    other.sql("UPDATE library_document SET access = 'staff' WHERE external_id = '2'")
    repositories.request(repository)
    work()
    assert {"Title 1", "Title 2", "Mended"} & set(catalogue("title")) == {"Mended"}
    assert (Document.objects.count(), repositories.totals(repository)["failed"]) == (COUNT, 0)
