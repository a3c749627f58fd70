"""A reader or a stranger learns nothing of what is hidden: each page, feed, count and search is the same without it."""

import hashlib
import re
from dataclasses import dataclass

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import resolve

from library.models import Document, Topic
from library.services.documents import bin, editing, keywords, labels, near_duplicates
from library.services.promise import preferences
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


def thesis(word):
    """Its abstract and keywords are read from its file."""
    abstract = f"We follow the {word} along the river through four dry seasons, and count its herds. " * 4
    front = f"<h1>A thesis on rivers</h1><h2>Abstract</h2><p>{abstract}</p><p>Keywords: {word}, river</p>"
    return f"<html><body>{front}<h2>1. Introduction</h2><p>{abstract}</p></body></html>".encode()


def library_with_secrets(closed_levels):
    preferences.change(public_catalogue=True, default_access="public")
    trained_library()
    text = demo_records(labelled=False)[0]["text"]
    topic = Topic.objects.filter(pk__in=Document.objects.first().topics).first()
    filed = {"topics": [topic.name], "language": "en"}
    secret = {"authors": [SECRET], "date": "1901", "type": "memo"}
    hidden = [add(id="1", title=SECRET, text=text, language="fr", **secret), add(file=(f"{SECRET}.pdf", b"%PDF-1.4 x"))]
    shown = add(id="2", text=text, metadata={"dc.description.provenance": SECRET, "shelf": "A 1"}, **filed)
    hidden += [add(title=f"{SECRET} {n}", text=f"The {SECRET} {n}. " * 9, **filed) for n in "12"]
    bin.trash(Document.objects.filter(pk__in=[document.pk for document in hidden[2:]]))
    for level in closed_levels:
        content = f"The {SECRET} of the {level} is by the river. {text}".encode()
        hidden += [add(title=f"{SECRET} {level}", file=("a.txt", content), access=level, **secret, **filed)]
    embargoed = add(id="3", title="A thesis", file=("thesis.html", thesis(SECRET)), embargo_until=DAY, **filed)
    add(id="4", text=f"The {SECRET} sleeps.", embargo_until=DAY, **filed)  # staff see it by its first words
    marc = f"=LDR  00000nam a2200000 a 4500\n=001  5\n=245  00$aRye\n=541  \\\\$a{SECRET}\n=952  \\\\$x{SECRET}\n"
    run_import("a.mrk", marc.encode())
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
    Document.objects.update(edited_fields=[])
    add(id="3", title="A thesis", file=("thesis.html", thesis("white rhinoceros")))
    take(record("Another text, and a longer one.", id="4"), update=True)
    settle()


def addresses(library):
    queries = [query.replace("SECRET", SECRET) for query in QUERIES]
    queries += [f"similar_to={library.hidden[0].pk}", f"topic_id={library.topic.pk}"]
    documents = [*library.hidden, *Document.objects.filter(external_id__in="2345")]
    paths = [f"documents/?facets=true&{query}" for query in queries] + ["topics/", f"topics/{library.topic.pk}/"]
    for document in documents:
        sha256 = document.original_id or hashlib.sha256().hexdigest()
        paths += [f"documents/{document.pk}/{part}" for part in ("", "original/", f"files/{sha256}/")]
    found = [f"{base}/{path}" for base in ("/admin", "/api/v1") for path in paths]
    found += [f"/admin/documents/{document.pk}/download/" for document in documents]
    found += [f"/api/v1/documents/{document.pk}/files/" for document in documents]
    found += ["/admin/", "/admin/topics/vocabulary/turtle/"]
    return found + [f"/api/v1/{path}/" for path in ("schemes", "schemes/main", "vocabulary")]


def seen_by(client, addresses):
    replies = {address: client.get(address) for address in addresses}
    return {
        address: (reply.status_code, _CHANGING.sub("", reply.getvalue().decode())) for address, reply in replies.items()
    }


@pytest.mark.parametrize(("who", "closed_levels"), [("reader", ["staff"])])
def test_what_an_outsider_sees_is_the_same_with_and_without_what_is_hidden(who, closed_levels):
    library, client = library_with_secrets(closed_levels), Client()
    if who == "reader":
        client.force_login(User.objects.create_user("reader"))
    asked = addresses(library)
    open_to_them = [address for address, roles in table() if roles.get("GET") in ("anyone", "reader")]
    tried = {resolve(address.partition("?")[0]).func for address in (*asked, *WITHOUT_DOCUMENTS)}
    assert [address for address in open_to_them if resolve(address).func not in tried] == []

    with_them = seen_by(client, asked)
    assert [address for address, (_code, body) in with_them.items() if SECRET in body and SECRET not in address] == []
    assert '"count":0' in with_them[f"/api/v1/documents/?facets=true&q={SECRET}"][1]
    assert "A 1" in with_them[f"/admin/documents/{library.shown.pk}/"][1]
    assert "Under embargo" in with_them[f"/admin/documents/{library.embargoed.pk}/"][1]
    assert with_them[f"/api/v1/documents/{library.embargoed.pk}/original/"][0] == 403
    remove_secrets(library)
    without = seen_by(client, asked)
    assert [address for address in asked if with_them[address] != without[address]] == []


def test_a_document_becomes_readable_when_it_is_archived(client):
    document = add(file=("a.txt", b"The river floods."))
    client.force_login(User.objects.create_user("reader"))
    original = f"/api/v1/documents/{document.pk}/original/"
    assert client.get(original).status_code == 404
    labels.confirm(document, [Topic.objects.create(name="Rivers", key="rivers").pk], None)
    assert client.get(original).getvalue() == b"The river floods."
