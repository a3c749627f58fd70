"""The provider against the rules of OAI-PMH 2.0."""

import re
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from django.db import connection, transaction
from django.test import Client
from lxml import etree

from library.formats.records.marc import kept
from library.models import Content, Publication, Topic
from library.oai import verbs
from library.services.documents import bin
from library.services.topics.topic_editing import save_topic
from library.web.addresses import record_path
from tests.publishing import publish, rows, turn_catalogue

pytestmark = pytest.mark.django_db(transaction=True)
DC = "metadataPrefix=oai_dc"


def ask(query):
    reply = Client().get(f"/oai?{query}")
    assert (reply.status_code, reply["Content-Type"]) == (200, "text/xml; charset=utf-8")
    root = etree.fromstring(reply.content)
    assert [etree.QName(child).localname for child in root[:2]] == ["responseDate", "request"]
    return root


def texts(root, name):
    return [element.text for element in root.iter(f"{{*}}{name}")]


def titles(query=""):
    return texts(ask(f"verb=ListRecords&{DC}&{query}"), "title")


def identifier(document):
    return f"oai:classmark:{verbs.key_of(Publication.objects.get(pk=document.pk))}"


def test_there_is_no_provider_while_the_catalogue_is_off(client):
    publish("Rain")
    assert client.get("/oai?verb=Identify").status_code == 404
    turn_catalogue(on=True)
    posted = client.post("/oai", "verb=Identify", content_type="application/x-www-form-urlencoded")
    identify = etree.fromstring(posted.content).find("{*}Identify")
    assert [etree.QName(child).localname for child in identify] == [
        *("repositoryName", "baseURL", "protocolVersion", "adminEmail"),
        *("earliestDatestamp", "deletedRecord", "granularity", "compression"),
    ]
    assert identify.findtext("{*}baseURL") == "http://testserver/oai"
    assert re.fullmatch(r"\S+@(\S+\.)+\S+", identify.findtext("{*}adminEmail"))
    assert titles() == ["Rain"]


def test_each_wrong_request_gets_the_error_that_the_protocol_names():
    turn_catalogue(on=True)
    assert ask("verb=ListSets").find("{*}error").get("code") == "noSetHierarchy"
    known, records = identifier(*publish("Rain")), f"verb=ListRecords&{DC}"
    wrong = {
        "badVerb": ["", "verb=junk", "verb=identify", "verb=Identify&verb=Identify"],
        "badArgument": [
            *("verb=Identify&set=a", "verb=ListRecords", f"verb=GetRecord&{DC}", f"{records}&{DC}", f"{records}&set="),
            *(f"{records}&from={day}" for day in ("junk", "2020", "2020-02-30", "2020-01-01T00:00:00", "0000-01-01")),
            f"{records}&from=2020-01-01&until=2021-01-01T00:00:00Z",
            f"{records}&from=2021-01-01&until=2020-01-01",
            f"{records}&resumptionToken=x",
            f"verb=GetRecord&{DC}&identifier=a%22%00b",
        ],
        "badResumptionToken": [
            *("verb=ListRecords&resumptionToken=%00<", "verb=ListSets&resumptionToken=junk"),
            f"verb=ListIdentifiers&resumptionToken=oai_dc..{'9' * 18}.1.1.1.1",
        ],
        "cannotDisseminateFormat": [
            "verb=ListIdentifiers&metadataPrefix=mods",
            f"verb=GetRecord&metadataPrefix=mods&identifier={known}",
        ],
        "idDoesNotExist": [f"verb=GetRecord&{DC}&identifier={known}0", "verb=ListMetadataFormats&identifier=oai:x:1"],
        "noRecordsMatch": [f"{records}&{end}" for end in ("until=0001-01-01", "from=9999-12-31", "set=a:b")],
    }
    for code, queries in wrong.items():
        for query in queries:
            root = ask(query)
            assert [error.get("code") for error in root.iter("{*}error")] == [code], query
            assert bool(root.find("{*}request").attrib) == (code not in ("badVerb", "badArgument")), query


def test_from_and_until_include_their_whole_day_or_second():
    turn_catalogue(on=True)
    midnight, tick = datetime(2026, 3, 2, tzinfo=UTC), timedelta(microseconds=1)
    moments = midnight - tick, midnight, midnight + timedelta(days=1) - tick
    for document, moment in zip(publish("Rain", "Snow", "Hail"), moments, strict=True):
        Publication.objects.filter(pk=document.pk).update(datestamp=moment)
    assert titles("from=2026-03-02&until=2026-03-02") == ["Snow", "Hail"]
    assert titles("until=2026-03-01T23:59:59Z") == ["Rain"]
    assert titles("from=2026-03-02T00:00:01Z&until=9999-12-31T23:59:59Z") == ["Hail"]
    assert texts(ask("verb=Identify"), "earliestDatestamp") == ["2026-03-01T23:59:59Z"]


def test_a_list_goes_on_through_changes_and_keeps_its_set(monkeypatch):
    monkeypatch.setattr(verbs, "RECORDS_A_PAGE", 2)
    monkeypatch.setattr(verbs, "SETS_A_PAGE", 2)
    turn_catalogue(on=True)
    rain, _snow, hail, _fog = publish("Rain", "Snow", "Hail", "Fog", topics=["Nature > Weather"])
    publish("Torts", topics=["Law"])
    publish("Plans", topics=["Secret project"], access="staff")
    first = ask("verb=ListSets")
    rest = ask(f"verb=ListSets&resumptionToken={texts(first, 'resumptionToken')[0]}")
    assert texts(first, "setName") + texts(rest, "setName") == ["Nature", "Nature > Weather", "Law"]
    assert texts(rest, "resumptionToken") == [None]

    nature = f"topic-{Topic.objects.get(name='Nature').pk}"
    pages = [ask(f"verb=ListRecords&{DC}&set={nature}")]
    assert pages[0].find(".//{*}resumptionToken").attrib == {"completeListSize": "4", "cursor": "0"}
    rows(rain).update(title="Drizzle")
    bin.trash(rows(hail))
    bin.purge(rows(hail))
    while token := texts(pages[-1], "resumptionToken")[0]:
        pages.append(ask(f"verb=ListRecords&resumptionToken={token}"))
    assert [texts(page, "title") for page in pages] == [["Rain", "Snow"], ["Fog", "Drizzle"], []]
    assert pages[-1].find(".//{*}resumptionToken").attrib == {"completeListSize": "5", "cursor": "4"}
    [header] = pages[-1].find(".//{*}record")
    assert (header.get("status"), header.findtext("{*}identifier")) == ("deleted", identifier(hail))
    assert texts(header, "setSpec") == texts(first, "setSpec")


def test_renaming_a_topic_offers_its_records_again():
    turn_catalogue(on=True)
    publish("Rain"), publish("Torts", topics=["Law"])
    Publication.objects.update(datestamp=datetime(2026, 1, 1, tzinfo=UTC))
    weather = Topic.objects.get(name="Weather")
    weather.name = "Meteorology"
    save_topic(weather)
    assert texts(ask(f"verb=ListRecords&{DC}&from=2026-01-02"), "subject") == ["Meteorology"]


def test_a_record_names_its_page_and_gives_nothing_that_is_for_staff(admin_client):
    turn_catalogue(on=True)
    metadata = {"provenance": "Given by a SECRET donor", "series": "Storms"}
    [open_one] = publish("Rain & <sleet>\x0b", metadata=metadata, id="7", source="SECRET source")
    [embargoed] = publish("Snow", embargo_until="2999-01-01")
    [catalogued] = publish("Hail")
    publish("SECRET plans", access="readers")
    Content.objects.filter(pk=embargoed.pk).update(text="SECRET text")
    fields = [kept.control_field("001", "42"), kept.control_field("003", "DLC")]
    fields += [
        kept.data_field(tag, "  ", [kept.Subfield("a", text)]) for tag, text in [("245", "Hail"), ("952", "SECRET")]
    ]
    Content.objects.filter(pk=catalogued.pk).update(marc=kept.dumps(kept.new_record("", fields)))
    for prefix in ("oai_dc", "marcxml"):
        body = admin_client.get(f"/oai?verb=ListRecords&metadataPrefix={prefix}").content.decode()
        assert (body.count("<header>"), "SECRET" in body, "Storms" in body) == (3, False, True)

    root = ask(f"verb=GetRecord&{DC}&identifier={identifier(open_one)}")
    assert texts(root, "title")[0].startswith("Rain & <sleet>")
    assert texts(root, "identifier")[1] == f"http://testserver{record_path(open_one.pk, open_one.created_at)}"
    assert texts(root, "identifier")[-1] == identifier(open_one)
    schema = etree.XMLSchema(file=str(Path(verbs.__file__).with_name("filing.xsd")))
    schema.assertValid(root.find(".//{*}about/{*}filing"))
    marc = ask(f"verb=GetRecord&metadataPrefix=marcxml&identifier={identifier(catalogued)}")
    assert marc.findtext(".//{http://www.loc.gov/MARC21/slim}controlfield[@tag='001']") in identifier(catalogued)
    assert marc.findtext(".//{*}datafield[@tag='035']/{*}subfield") == "(DLC)42"


@pytest.mark.parametrize("stamped", [False, True], ids=["slow before its commit", "slow in its commit"])
def test_a_slow_transaction_does_not_slip_past_the_next_harvest(stamped):
    turn_catalogue(on=True)
    rain, snow = publish("Rain", "Snow")
    written, harvested = threading.Event(), threading.Event()

    def change():
        with transaction.atomic():
            rows(rain).update(title="Drizzle")
            if stamped:
                connection.check_constraints()  # runs the deferred triggers, as a commit does first
            written.set()
            harvested.wait(30)
        connection.close()

    (writer := threading.Thread(target=change)).start()
    written.wait(30)
    connection.cursor().execute("SELECT pg_sleep(1.1)")  # datestamps are whole seconds
    rows(snow).update(title="Sleet")
    first = ask(f"verb=ListRecords&{DC}")
    harvested.set()
    writer.join()
    assert "Drizzle" not in texts(first, "title")
    # Harvesters go on from the time of the response, or from the last datestamp that they saw.
    for since in (*texts(first, "responseDate"), *texts(first, "datestamp")):
        assert "Drizzle" in titles(f"from={since}")
