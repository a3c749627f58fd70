"""A record's page, its files and its lasting address."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from library.models import MAIN, Document
from library.services.documents import bin
from library.services.review.review_duplicates import NearDuplicates
from tests.public import PDF, RECORDS, address, document, page, texts

pytestmark = pytest.mark.usefixtures("library")

TITLE, SIZE = RECORDS[0]["title"], len(PDF)


def only(name):
    return Document.objects.filter(external_id=name)


def file_address(client):
    return page(client, address("tides")).xpath("//ul[@class='files']//a/@href")[0]


def test_the_page_describes_the_record_to_people_and_to_search_engines(client, settings):
    settings.PUBLIC_URL = "https://library.example.org"
    shown, url = page(client, address("tides")), settings.PUBLIC_URL + address("tides")
    assert texts(shown, "//h1") == [TITLE]
    assert texts(shown, "//*[@id='citation']") == [
        f"Kaya, Deniz; Smith, Jo (2020). {TITLE} [Doctoral thesis]. Ege University. https://doi.org/10.1234/tides_1"
    ]
    assert texts(shown, "//ul[@class='shelf']//strong") == ["Waves and currents"]
    assert ("Sea papers" in shown.text_content(), "donor" in shown.text_content()) == (True, False)
    assert not shown.xpath("//a[starts-with(@href, 'javascript')]")
    tags = [(tag.get("name")[9:], tag.get("content")) for tag in shown.xpath("//meta[starts-with(@name, 'citation_')]")]
    assert tags == [
        ("title", TITLE),
        ("author", "Kaya, Deniz"),
        ("author", "Smith, Jo"),
        ("publication_date", "2020/03/14"),
        ("dissertation_institution", "Ege University"),
        ("doi", "10.1234/tides_1"),
        ("language", "en"),
        ("abstract_html_url", url),
        ("pdf_url", f"{url}files/{document('tides').original_id}/tides.pdf"),
    ]
    data = json.loads(shown.xpath("//script[@type='application/ld+json']")[0].text)
    assert (data["@type"], data["name"], data["url"]) == ("Thesis", TITLE, url)
    assert [file["name"] for file in data["encoding"]] == ["tides.pdf", "data.csv"]


def test_its_files_and_citations_are_downloaded(client):
    pdf, table = map(client.get, page(client, address("tides")).xpath("//ul[@class='files']//a/@href"))
    assert (pdf.getvalue(), pdf["Content-Disposition"]) == (PDF, 'inline; filename="tides.pdf"')
    assert (table.getvalue(), table["Content-Disposition"]) == (b"a,b\n1,2\n", 'attachment; filename="data.csv"')
    assert client.get(address("waves") + "text.txt").getvalue() == b"Ocean waves."
    assert client.get(address("tides") + "cite.ris").text.startswith(f"TY  - THES\r\nTI  - {TITLE}\r\n")
    assert client.get(address("tides") + "cite.bib").text.startswith("@phdthesis{kaya2020tides,")
    # Another record's file is not to be had through this one.
    assert client.get(f"{address('waves')}files/{document('tides').original_id}/tides.pdf").url == address("waves")


def test_an_embargo_leaves_the_entry_and_withholds_the_files_and_the_text(client):
    file = file_address(client)
    Document.objects.update(embargo_until=timezone.localdate() + timedelta(days=1))
    shown = client.get(address("tides")).text + client.get(address("waves")).text
    assert "Under embargo" in shown
    assert [word for word in ("tides.pdf", "data.csv", "Ocean waves") if word in shown] == []
    for path in (file, address("waves") + "text.txt"):
        assert client.get(path, headers={"Range": "bytes=0-9"}).status_code == 403


RANGES = [
    ({"Range": "bytes=0-9"}, 206, slice(0, 10)),
    ({"Range": "bytes=100-"}, 206, slice(100, SIZE)),
    ({"Range": "bytes=-5"}, 206, slice(SIZE - 5, SIZE)),
    ({"Range": "bytes=7-99999999999999999999"}, 206, slice(7, SIZE)),
    ({"Range": "bytes=0-9", "If-Range": "TAG"}, 206, slice(0, 10)),
    ({"Range": "bytes=0-9", "If-Range": '"another"'}, 200, slice(None)),
    ({"Range": "bytes=9-0"}, 200, slice(None)),
    ({"Range": "bytes=0-1,5-6"}, 200, slice(None)),
    ({"Range": f"bytes={SIZE}-"}, 416, slice(0)),
    ({"Range": "bytes=-0"}, 416, slice(0)),
    ({"If-None-Match": "TAG"}, 304, slice(0)),
]


def test_a_file_is_served_in_ranges(client):
    for headers, status, wanted in RANGES:
        tag = f'"{document("tides").original_id}"'
        reply = client.get(
            file_address(client), headers={name: text.replace("TAG", tag) for name, text in headers.items()}
        )
        assert (reply.status_code, reply.getvalue()) == (status, PDF[wanted]), headers
        if status == 206:
            assert reply["Content-Range"] == f"bytes {wanted.start}-{wanted.stop - 1}/{SIZE}"
            assert (reply["Content-Length"], reply["Content-Type"]) == (str(len(PDF[wanted])), "application/pdf")
            assert reply["Content-Disposition"].startswith("inline")
        if status == 416:
            assert reply["Content-Range"] == f"bytes */{SIZE}"


def test_a_withdrawn_record_is_gone_and_one_that_was_never_public_is_not_found(client):
    tides, waves, closed = map(address, ("tides", "waves", "closed"))
    file = file_address(client)
    bin.trash(Document.objects.filter(external_id__in=["tides", "closed"]))
    only("waves").update(access="staff")
    assert [client.get(path).status_code for path in (tides, file, waves, closed)] == [410, 410, 410, 404]
    bin.restore(only("tides"))
    assert client.get(tides).status_code == 200
    bin.trash(only("tides"))
    bin.purge(bin.contents())
    assert [client.get(path).status_code for path in (tides, closed)] == [410, 404]


def test_a_merged_record_leads_to_the_copy_that_was_kept(client, admin_user):
    only("waves").update(similar_to=document("tides"), similarity=0.9)
    NearDuplicates().decide(document("waves"), "bin_later", {MAIN: [document("tides").pk]}, admin_user)
    merged = address("waves")
    bin.purge(bin.contents())
    reply = client.get(merged + "cite.ris")
    assert (reply.status_code, reply.url) == (301, address("tides") + "cite.ris")


def test_an_address_never_shows_a_later_record_that_got_the_same_number(client):
    earlier = address("tides")
    only("tides").update(created_at=document("tides").created_at - timedelta(days=1))
    assert client.get(earlier).status_code == 404
    assert client.get(f"/catalogue/records/{document('tides').pk}/").url == address("tides")
