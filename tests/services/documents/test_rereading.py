import json

import pytest
from django.core.management import call_command

from library.machine.broker import Queue
from library.models import Content, Document, Job, JobStatus, Processing
from library.services.base import jobs
from library.services.documents import bin, editing, history, rereading
from tests import importing
from tests.formats.documents import files
from tests.samples import add, file_everything, record, take, topic_names

pytestmark = pytest.mark.django_db
TCVN3, MEANT = "N«ng d©n thu ho¹ch lóa sím.", "Nông dân thu hoạch lúa sớm."
CORE = "<c><creator>123</creator><created>2019-03-04T10:00:00Z</created></c>"


def as_read_earlier(document, text=TCVN3, **values):
    """As release 0.3 left it."""
    Document.objects.filter(pk=document.pk).update(read_from=None, **values)
    Content.objects.filter(pk=document.pk).update(text=text)
    return Document.objects.get(pk=document.pk)


def misread(name="a.docx", **fields):
    document = add(file=(name, files.docx([TCVN3], parts={"docProps/core.xml": CORE, "name": name})), **fields)
    return as_read_earlier(
        document,
        **{"authors": ["123"], "date": "2019-03-04"}
        | {name: fields[name] for name in ("authors", "date") if name in fields},
    )


def read_again():
    job = rereading.request(Document.objects.all(), None)
    importing.work()
    file_everything()
    job.refresh_from_db()
    assert job.status == JobStatus.DONE, job.error
    return job.result["changed"], job.result["unchanged"], job.result["failed"]


def found(client, query):
    return [item["id"] for item in client.get("/api/v1/documents/", {"q": query}).json()["results"]]


def test_a_misread_file_gets_its_text_and_loses_what_its_properties_gave(admin_client):
    key = misread(topics=["Farming"]).pk
    assert read_again() == (1, 0, 0)
    document = Document.objects.get()
    assert (document.content.text, document.authors, document.date, document.language) == (MEANT, [], "", "vi")
    assert (topic_names(document), document.status) == (["Farming"], "archived")
    assert found(admin_client, "thu hoạch") == [key]
    assert ("Text", TCVN3) in history.history_of(document)[0].earlier
    assert read_again() == (0, 1, 0)


def test_what_a_record_or_a_librarian_gave_stays():
    given, edited = misread(authors=["Lê An"], date="2001"), misread("b.docx")
    editing.edit(edited, {"authors": ["Ali Kaya"], "title": "Hers"}, None)
    with_text = record(file=("c.docx", files.docx(["The file's words"])))
    with_text.text = "The record's words"
    take(with_text)
    updated = add(file=("d.docx", files.docx(["Other words"])), id="d", title="D")
    take(record("A corrected text", id="d", title="D"))
    file_everything()
    assert read_again() == (2, 2, 0)
    held = Document.objects.in_bulk()
    assert (held[given.pk].authors, held[given.pk].date) == (["Lê An"], "2001")
    assert (held[edited.pk].authors, held[edited.pk].title, held[edited.pk].date) == (["Ali Kaya"], "Hers", "")
    assert Content.objects.filter(text="The record's words").exists()
    assert held[updated.pk].content.text == "A corrected text"


def test_a_catalogues_author_stays_though_the_files_properties_name_the_same():
    misread(authors=["123"], publisher="A press")
    read_again()
    assert Document.objects.values_list("authors", "date").get() == (["123"], "")


def test_a_file_that_was_refused_is_read_and_one_that_cannot_be_keeps_its_text(admin_client):
    refused = as_read_earlier(misread(), "", processing=Processing.FAILED, failure="Damaged", media_type="")
    markup = add(file=("b.ps", b"%!PS-Adobe-3.0\n"))
    as_read_earlier(markup, "%!PS", processing=Processing.DONE, failure="", media_type="text/plain")
    bin.trash(Document.objects.filter(pk=misread("c.docx").pk))
    reply = admin_client.post("/admin/documents/rereadings/")
    importing.work()
    file_everything()
    page = admin_client.get(reply["Location"])
    assert [(document.pk, "PostScript" in cause) for document, cause in page.context["failures"]] == [(markup.pk, True)]
    assert list(Content.objects.order_by("pk").values_list("text", flat=True)) == [MEANT, "%!PS", TCVN3]
    assert Document.objects.get(pk=refused.pk).processing == Processing.DONE


def test_records_in_old_fonts_are_converted_and_still_known_when_sent_again():
    def sent():
        return record(TCVN3, title="Kinh tÕ", authors=["NguyÔn V¨n An"], topics=["N«ng nghiÖp"])

    document = add(sent())
    assert (document.title, document.authors, document.content.text) == ("Kinh tế", ["Nguyễn Văn An"], MEANT)
    assert topic_names(document) == ["Nông nghiệp"]
    as_read_earlier(document, title="Kinh tÕ")
    assert take(sent())[0].outcome == "duplicate"
    assert read_again() == (1, 0, 0)
    assert Document.objects.values_list("title", "content__text").get() == ("Kinh tế", MEANT)
    assert take(sent())[0].outcome == "duplicate"


def test_character_references_are_searched_and_shown_as_letters_but_stored_as_sent(admin_client):
    text = "Fenerbah&ccedil;e ma&ccedil;&#305; kazand&#x131;. R&D, ?a=1&copy=2 &lt;b&gt;"
    document = add(text=text, title="T&uuml;rkiye", language="tr")
    assert document.content.text == text
    assert [found(admin_client, query) for query in ("Fenerbahçe", "türkiye", "ccedil")] == [[document.pk]] * 2 + [[]]
    for url in (f"/admin/documents/{document.pk}/", "/admin/documents/"):
        page = admin_client.get(url).text
        assert "Fenerbahçe maçı kazandı. R&amp;D, ?a=1&amp;copy=2 &lt;b&gt;" in page
        assert "uuml" not in page


def test_an_import_can_still_be_undone():
    imported = importing.run_import("a.zip", importing.zipped({"a.docx": files.docx([TCVN3])}))
    file_everything()
    as_read_earlier(Document.objects.get())
    assert read_again() == (1, 0, 0)
    importing.undone(imported)
    assert Document.objects.get().status == "trashed"


def test_an_import_does_not_wait_for_it():
    misread(), misread("b.docx")
    job = rereading.request(Document.objects.all(), None)
    importing.upload("a.jsonl", importing.lines({"title": "Rain"}))
    jobs.run_next_job(Queue.JOBS, [job.pk])
    assert list(Job.objects.order_by("finished_at", "-id").values_list("kind", "status")) == [
        ("import", "done"),
        ("read_again", "done"),
    ]


def test_the_api_and_the_command_take_filters(admin_client, capsys):
    misread(language="tr"), misread("b.docx", language="vi")
    assert admin_client.post("/api/v1/documents/read_again/?langauge=tr").status_code == 400
    reply = admin_client.post("/api/v1/documents/read_again/?language=tr")
    importing.work()
    job = admin_client.get(f"/api/v1/jobs/{reply.json()['id']}/").json()
    assert (reply.status_code, job["result"]["documents"], job["result"]["changed"]) == (202, 1, 1)
    call_command("read_again", "--language", "vi", "--json")
    expected = {"documents": 1, "changed": 1, "unchanged": 0, "failed": 0, "failures": []}
    assert json.loads(capsys.readouterr().out) == expected
