import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from library.models import Document, Token, Topic
from library.services.base.errors import ChangedMeanwhile
from library.services.documents import editing, labels
from tests.samples import add, file_everything, record, take

URL = "/api/v1/documents/"


def upload(api, name, data, **fields):
    return api.post(URL, {"file": SimpleUploadedFile(name, data), **fields}, format="multipart")


def test_a_record_is_created_once_then_a_duplicate_then_a_conflict(api):
    sent = {"id": 7, "title": "Maç", "text": "Takım kazandı.", "topics": ["Spor"], "language": "TR"}
    first, second = api.post(URL, sent), api.post(URL, sent)
    assert (first.status_code, second.status_code, second.json()["duplicate"]) == (201, 200, True)
    shown = api.get(f"{URL}{first.json()['id']}/").json()
    assert [shown[key] for key in ("external_id", "status", "language", "topics")] == [
        "7",
        "archived",
        "tr",
        ["Spor"],
    ]
    other = {"id": 7, "title": "Başka", "text": "Başka."}
    assert api.post(URL, other).status_code == 409
    assert api.post(f"{URL}?update=true", other).json()["updated"] is True


def test_an_uploaded_file_comes_back_exactly_and_never_as_a_page(api):
    page = b"<html><script>alert(1)</script><p>Some words of text.</p></html>"
    created = upload(api, 'ışık "1".html', page, topics=["A", "B"], title="Light").json()
    file_everything()
    response = api.get(f"{URL}{created['id']}/original/")
    assert (b"".join(response.streaming_content), created["topics"], created["title"]) == (
        page,
        ["A", "B"],
        "Light",
    )
    assert response["Content-Disposition"].startswith("attachment")
    assert upload(api, "again.html", page).json()["duplicate"] is True


@pytest.mark.parametrize("body", [{}, [], {"text": " "}, {"text": {"a": 1}}, {"text": "a", "language": "??"}, "x"])
def test_a_bad_record_is_refused_with_its_cause(api, body):
    response = api.post(URL, body)
    assert response.status_code == 400
    assert len(response.json()["detail"]) > 20


def test_a_file_past_the_limit_is_refused(api, monkeypatch):
    monkeypatch.setenv("CLASSMARK_MAX_FILE_SIZE", "1KB")
    assert "CLASSMARK_MAX_FILE_SIZE" in upload(api, "big.txt", b"a" * 2000).json()["detail"]


def test_a_correction_takes_known_topics_only_and_changes_nothing_if_refused(api):
    add(text="a", topics=["Sport"])
    url = f"{URL}{add(text='b').pk}/"
    assert api.patch(url, {"topics": ["Sprot"], "title": "Changed"}).status_code == 400
    assert api.patch(url, {"topics": []}).status_code == 400
    corrected = api.patch(url, {"topics": ["sport"]}).json()
    assert (corrected["status"], corrected["topics"], corrected["title"]) == ("archived", ["Sport"], "")
    assert [(label["source"], label["user"]) for label in api.get(f"{url}labels/").json()] == [("review", "tester")]
    assert Topic.objects.count() == 1


def test_a_correction_based_on_an_older_revision_is_a_conflict(api):
    url = f"{URL}{add(topics=['Sport']).pk}/"
    assert api.patch(url, {"topics": ["Sport"], "title": "New", "revision": 0}).status_code == 200
    assert api.patch(url, {"topics": ["Sport"], "revision": 0}).status_code == 409


def test_the_list_is_filtered_by_status_language_and_topic_with_its_subtopics(api):
    take(
        record("a", topics=["Science > Physics"], language="en"),
        record("b", topics=["Art"], language="tr"),
        record("c", language="tr"),
    )
    file_everything()
    queries = ["", "status=review", "language=tr", "topic=science", "topic=none", "topic=art&language=en"]
    assert [api.get(f"{URL}?{query}").json()["count"] for query in queries] == [3, 1, 2, 1, 0, 0]


def test_tokens_are_stored_hashed_and_needed(api, client):
    secret = api._credentials["HTTP_AUTHORIZATION"].split()[1]
    assert secret not in str(list(Token.objects.values()))
    assert client.get(URL).status_code == 401
    assert client.get(URL, HTTP_AUTHORIZATION=f"Token {Token.objects.get().digest}").status_code == 401


def test_a_change_of_a_document_that_was_purged_meanwhile_is_a_conflict(db):
    document = add(topics=["Sport"])
    Document.objects.filter(pk=document.pk).delete()
    with pytest.raises(ChangedMeanwhile):
        editing.edit(document, {"title": "Late"}, None)
    with pytest.raises(ChangedMeanwhile):
        labels.confirm(document, document.topics, None)
