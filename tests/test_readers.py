"""A reader learns nothing of a document that is not archived."""

import pytest
from django.contrib.auth.models import User

from library.models import Document, Topic
from library.services.documents import bin, keywords, labels, near_duplicates
from tests.samples import add, demo_records, trained_library

pytestmark = pytest.mark.django_db
SECRET = "quagga"


def settle():
    while near_duplicates.flag_next_batch() or keywords.find_pending_keywords():
        pass


def test_what_a_reader_sees_is_the_same_with_and_without_hidden_documents(client):
    trained_library()
    text = demo_records(labelled=False)[0]["text"]
    topic = Topic.objects.filter(pk__in=Document.objects.first().topics).first()
    earlier = add(id="1", title=SECRET, text=text, language="fr", date="1901")
    shown = add(id="2", text=text, topics=[topic.name], language="en")
    hidden = [earlier, add(file=(f"{SECRET}.pdf", b"%PDF-1.4 broken"))]
    hidden += [
        add(title=f"{SECRET} {n}", text=f"The {SECRET} {n}. " * 9, topics=[topic.name], language="en") for n in "123"
    ]
    settle()
    bin.trash(Document.objects.filter(pk__in=[document.pk for document in hidden[2:]]))
    settle()
    assert Document.objects.get(pk=shown.pk).similar_to == earlier
    client.force_login(User.objects.create_user("reader"))

    queries = ["", f"q={SECRET}", "status=review", "status=trashed", "status=failed", "filing=review", "year=1901"]
    queries += ["language=fr", "external_id=1", "near_duplicate=true", "near_duplicate=false", f"keyword={SECRET}"]
    queries += [f"similar_to={earlier.pk}", "status=review&status=archived", "status=archived&status=review", "q=the"]
    lists = [f"{base}/documents/?facets=true&{query}" for base in ("/admin", "/api/v1") for query in queries]
    paths = ["topics/", f"topics/{topic.pk}/", f"documents/{shown.pk}/"]
    paths += [f"documents/{document.pk}/{part}" for document in hidden for part in ("", "original/")]
    pages = [f"{base}/{path}" for base in ("/admin", "/api/v1") for path in paths]
    pages += ["/admin/", *(f"/admin/documents/{document.pk}/download/" for document in hidden)]

    def seen():
        replies = {address: client.get(address, follow=True) for address in lists + pages}
        return {
            address: (reply.status_code, [line for line in reply.text.splitlines() if "csrf" not in line])
            for address, reply in replies.items()
        }

    with_them = seen()
    assert with_them[f"/api/v1/documents/{shown.pk}/"][0] == with_them[f"/admin/documents/{shown.pk}/"][0] == 200
    bin.trash(Document.objects.exclude(status="archived"))
    assert bin.purge(Document.objects.all()) == len(hidden)
    settle()
    without = seen()
    assert [address for address in with_them if with_them[address] != without[address]] == []


def test_a_document_becomes_readable_when_it_is_archived(client):
    document = add(file=("a.txt", b"The river floods."))
    client.force_login(User.objects.create_user("reader"))
    original = f"/api/v1/documents/{document.pk}/original/"
    assert client.get(original).status_code == 404
    labels.confirm(document, [Topic.objects.create(name="Rivers", key="rivers").pk], None)
    assert client.get(original).getvalue() == b"The river floods."
