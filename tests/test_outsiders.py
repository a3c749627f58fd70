"""A reader or a stranger learns nothing of what is hidden: each page, feed, count and search is the same without it."""

import hashlib
import re
from dataclasses import dataclass

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.urls import resolve
from django.utils import timezone

from library.models import Document, Stage, Topic, Work
from library.services.documents import bin, editing, keywords, labels, near_duplicates, publications
from library.services.promise import preferences
from library.web.addresses import record_path
from tests.importing import run_import
from tests.samples import add, demo_records, file_everything, record, take, trained_library
from tests.test_access import table

pytestmark = pytest.mark.django_db
SECRET, DAY = "quagga", "2090-05-01"
QUERIES = [
    *("", "status=review", "status=trashed", "status=failed", "status=review&status=archived", "filing=review"),
    *("status=archived&status=review", "year=1901", "language=fr", "external_id=1", "near_duplicate=true"),
    *(
        "near_duplicate=false",
        "access=staff",
        "access=readers",
        "embargoed=true",
        "type=memo",
        "changed_since=2001-01-01",
    ),
    *("ordering=title", "ordering=-date", "ordering=-confidence", "keyword=SECRET", "author_name=SECRET", "q=SECRET"),
    *("q=the", "q=SECRET+river&match=best", "q=quaga", "q=quag*", "q=-SECRET", 'q="the+SECRET"', "q=keyword:SECRET"),
    *("q=author:SECRET", "q=thesis", "q=river+OR+SECRET"),
]
# These tell of the account, or of nothing in the library.
WITHOUT_DOCUMENTS = (
    *("/healthz", "/", "/i18n/setlang/", "/admin/login/", "/admin/password_change/", "/admin/tokens/"),
    *("/admin/new-secret/0/", "/api/v1/", "/api/v1/schema/", "/api/v1/docs/"),
    *("/admin/campus/login/", "/admin/campus/callback/"),
    *("/robots.txt", "/catalogue/logo", "/catalogue/language/tr/", "/catalogue/nothing/", "/oai/filing.xsd"),
)
_CHANGING = re.compile(r'csrf.*|"revision":\d+|\d{4}-\d\d-\d\dT[\d:.]+')


@dataclass
class Library:
    topic: Topic
    shown: Document
    embargoed: Document
    hidden: list[Document]


def settle():
    file_everything()
    while near_duplicates.flag_next_batch() or keywords.find_pending_keywords():
        pass
    connection.check_constraints()  # runs the triggers that wait for a commit


def thesis(word):
    """Its abstract and keywords are read from its file."""
    abstract = f"We follow the {word} along the river through four dry seasons, and count its herds. " * 4
    front = f"<h1>A thesis on rivers</h1><h2>Abstract</h2><p>{abstract}</p><p>Keywords: {word}, river</p>"
    return f"<html><body>{front}<h2>1. Introduction</h2><p>{abstract}</p></body></html>".encode()


def library_with_secrets(closed_levels, closed_field):
    preferences.change(public_catalogue=True, default_access="public")
    trained_library()
    text = demo_records(labelled=False)[0]["text"]
    topic = Topic.objects.filter(pk__in=Document.objects.first().topics).first()
    filed = {"topics": [topic.name], "language": "en"}
    secret = {"authors": [SECRET], "date": "1901", "type": "memo"}
    hidden = [add(id="1", title=SECRET, text=text, language="fr", **secret), add(file=(f"{SECRET}.pdf", b"%PDF-1.4 x"))]
    metadata = {"dc.description.provenance": SECRET, closed_field: SECRET, "shelf": "A 1"}
    shown = add(id="2", text=text, metadata=metadata, **filed)
    hidden += [add(title=f"{SECRET} {n}", text=f"The {SECRET} {n}. " * 9, **filed) for n in "12"]
    bin.trash(Document.objects.filter(pk__in=[document.pk for document in hidden[2:]]))
    for level in closed_levels:
        content = f"The {SECRET} of the {level} is by the river. {text}".encode()
        hidden += [add(title=f"{SECRET} {level}", file=("a.txt", content), access=level, **secret, **filed)]
    embargoed = add(id="3", title="A thesis", file=("thesis.html", thesis(SECRET)), embargo_until=DAY, **filed)
    add(id="4", text=f"The {SECRET} sleeps.", embargo_until=DAY, **filed)  # staff see it by its first words
    marc = f"=LDR  00000nam a2200000 a 4500\n=001  5\n=245  00$aRye\n=541  \\\\$a{SECRET}\n=952  \\\\$x{SECRET}\n"
    run_import("a.mrk", f"{marc}=500  \\\\$a{closed_field}: {SECRET}$9field:{closed_field}\n".encode())
    labels.confirm(Document.objects.get(external_id="5"), [topic.pk], None)
    settle()
    embargoed.refresh_from_db()
    assert SECRET in embargoed.abstract
    assert SECRET in embargoed.keywords.texts
    assert Document.objects.get(pk=shown.pk).similar_to == hidden[0]
    return Library(topic, shown, embargoed, hidden)


def remove_secrets(library):
    bin.trash(Document.objects.filter(pk__in=[document.pk for document in library.hidden]))
    assert bin.purge(Document.objects.all()) == len(library.hidden)
    editing.edit(library.shown, {"metadata": {"shelf": "A 1"}}, None)
    editing.edit(Document.objects.get(external_id="5"), {"metadata": {}}, None)
    Document.objects.update(edited_fields=[])
    # The one thing that hidden documents do sway, like a model's topics: a document's own phrases are ranked by how
    # common their words are in the whole library. So the edited document keeps the keywords that it had.
    file_everything()
    Work.objects.filter(document=library.shown, stage=Stage.KEYWORDS).delete()
    add(id="3", title="A thesis", file=("thesis.html", thesis("white rhinoceros")))
    take(record("Another text, and a longer one.", id="4"), update=True)
    settle()


def queries(library):
    own = [f"similar_to={library.hidden[0].pk}", f"topic_id={library.topic.pk}"]
    return [query.replace("SECRET", SECRET) for query in QUERIES] + own


def documents_of(library):
    """Each with the checksum of its file, or of none."""
    documents = [*library.hidden, *Document.objects.filter(external_id__in="2345")]
    return [(document, document.original_id or hashlib.sha256().hexdigest()) for document in documents]


def for_readers(library):
    paths = [f"documents/?facets=true&{query}" for query in queries(library)]
    paths += ["topics/", f"topics/{library.topic.pk}/"]
    found = ["/admin/", "/admin/topics/vocabulary/turtle/"]
    found += [f"/api/v1/{path}/" for path in ("schemes", "schemes/main", "vocabulary")]
    for document, sha256 in documents_of(library):
        paths += [f"documents/{document.pk}/{part}" for part in ("", "original/", f"files/{sha256}/")]
        found += [f"/admin/documents/{document.pk}/download/", f"/api/v1/documents/{document.pk}/files/"]
    return found + [f"{base}/{path}" for base in ("/admin", "/api/v1") for path in paths]


def for_strangers(library):
    found = [f"/catalogue/?{query}" for query in (*queries(library), "all=1")]
    found += ["/catalogue/topics/", f"/catalogue/topics/{library.topic.pk}/", "/sitemap.xml", "/sitemap-0.xml"]
    found += ["/oai?verb=Identify", "/oai?verb=ListSets"]
    for prefix in ("oai_dc", "marcxml"):
        found += [f"/oai?verb={verb}&metadataPrefix={prefix}" for verb in ("ListIdentifiers", "ListRecords")]
    for document, sha256 in documents_of(library):
        record = record_path(document.pk, document.created_at)
        found += [record + part for part in ("", "cite.ris", "cite.bib", "text.txt", f"files/{sha256}/a")]
        found.append(f"/catalogue/records/{document.pk}/")
    return found


def seen_by(client, addresses):
    replies = {address: client.get(address) for address in addresses}
    return {
        address: (reply.status_code, _CHANGING.sub("", reply.getvalue().decode())) for address, reply in replies.items()
    }


def compared(client, library, addresses):
    """Returns what was seen while the secrets were there."""
    with_them = seen_by(client, addresses)
    assert [address for address, (_code, body) in with_them.items() if SECRET in body and "quag" not in address] == []
    remove_secrets(library)
    without = seen_by(client, addresses)
    for address in addresses:
        (code, body), (later_code, later) = with_them[address], without[address]
        order = sorted if address.startswith("/oai") else list  # there a record that was changed moves to the end
        assert (code, order(body.splitlines())) == (later_code, order(later.splitlines())), address
    return with_them


def test_what_a_reader_sees_is_the_same_with_and_without_what_is_hidden(client):
    library = library_with_secrets(["staff"], "Internal note")
    client.force_login(User.objects.create_user("reader"))
    addresses = for_readers(library)
    open_to_them = [address for address, roles in table() if roles.get("GET") in ("anyone", "reader")]
    tried = {resolve(one.partition("?")[0]).func for one in (*addresses, *for_strangers(library), *WITHOUT_DOCUMENTS)}
    assert [address for address in open_to_them if resolve(address).func not in tried] == []
    seen = compared(client, library, addresses)
    assert '"count":0' in seen[f"/api/v1/documents/?facets=true&q={SECRET}"][1]
    assert "A 1" in seen[f"/admin/documents/{library.shown.pk}/"][1]
    assert "Under embargo" in seen[f"/admin/documents/{library.embargoed.pk}/"][1]
    assert seen[f"/api/v1/documents/{library.embargoed.pk}/original/"][0] == 403


def test_and_so_is_what_a_stranger_sees(client, monkeypatch):
    monkeypatch.setattr(publications, "settled_until", timezone.now)  # the test's own commit is always under way
    library = library_with_secrets(["staff", "readers"], "Grade")
    seen = compared(client, library, for_strangers(library))
    shown, embargoed = (record_path(one.pk, one.created_at) for one in (library.shown, library.embargoed))
    assert [seen[address][0] for address in (shown, f"{shown}text.txt", embargoed)] == [200] * 3
    assert "/catalogue/records/" not in seen[f"/catalogue/?q={SECRET}"][1]
    assert "embargoedAccess" in seen["/oai?verb=ListRecords&metadataPrefix=oai_dc"][1]
    assert "Rye" in seen["/oai?verb=ListRecords&metadataPrefix=marcxml"][1]
    preferences.change(public_catalogue=False)
    assert {code for code, _body in seen_by(client, [shown, "/catalogue/", "/oai?verb=Identify"]).values()} == {404}


def test_a_field_of_an_unknown_name_is_shown_to_and_found_by_accounts_only(client, admin_client):
    preferences.change(public_catalogue=True)
    document = add(title="Rye", topics=["Grains"], access="public", metadata={"Grade": SECRET, "Faculty": "Farming"})
    settle()
    found = [client.get("/catalogue/", {"q": word}).context["page"].paginator.count for word in (SECRET, "farming")]
    page = client.get(record_path(document.pk, document.created_at)).text
    assert (found, SECRET in page, "Farming" in page) == ([0, 1], False, True)
    assert admin_client.get(f"/admin/documents/{document.pk}/").text.count("Not public") == 1
    client.force_login(User.objects.create_user("reader"))
    [seen] = client.get("/api/v1/documents/", {"q": SECRET}).json()["results"]
    assert client.get(f"/api/v1/documents/{seen['id']}/").json()["metadata"] == document.metadata


def test_a_document_becomes_readable_when_it_is_archived(client):
    document = add(file=("a.txt", b"The river floods."))
    client.force_login(User.objects.create_user("reader"))
    original = f"/api/v1/documents/{document.pk}/original/"
    assert client.get(original).status_code == 404
    labels.confirm(document, [Topic.objects.create(name="Rivers", key="rivers").pk], None)
    assert client.get(original).getvalue() == b"The river floods."
