"""Access on its way in and out, on an upgrade, and as time passes."""

from datetime import date, timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from library.formats.record import Record
from library.formats.records import WRITERS
from library.models import MAIN, Content, Document
from library.services.documents import bin, document_counts, editing, embargoes
from library.services.intake.identity import Arrival
from library.services.promise import preferences
from library.services.review.review_duplicates import NearDuplicates
from library.services.search import export
from tests.importing import catalogue, causes, counts, lines, run_import, table, undone, work, zipped
from tests.samples import add, take

pytestmark = pytest.mark.django_db
DAY = date(2090, 5, 1)
EU = "info:eu-repo/semantics/"
SETTINGS = {"target_precision": 98, "spot_check_share": 2}
EVERY_KIND = [(access, day) for access in ("staff", "readers", "public") for day in (None, DAY)]


def held():
    return catalogue("access", "embargo_until")


def exported(key):
    return f"export{WRITERS[key].ending}", b"".join(WRITERS[key].write(export.records_of(Document.objects.all())))


def test_the_stricter_of_a_record_and_its_import_counts_and_else_the_librarys_default():
    preferences.change(default_access="public")
    add(title="A")
    rows = [["B", "", ""], ["C", "public", "2001-01-01"], ["E", "staff", "2091-01-01"]]
    run_import("a.csv", table(["title", "access", "embargo_until"], *rows), access="readers", embargo_until=str(DAY))
    unclear = run_import("b.csv", table(["title", "access"], ["D", "faculty"]))
    assert held() == [
        ("public", None),
        ("readers", DAY),
        ("readers", DAY),
        ("staff", date(2091, 1, 1)),
        ("staff", None),
    ]
    assert ["“faculty” was not understood" in note for note in causes(unclear, "warnings")] == [True]


@pytest.mark.parametrize("key", ["jsonl", "csv", "xlsx", "marcxml", "dc"])
def test_an_export_carries_access_to_another_library_and_changes_nothing_in_its_own(key):
    came = [{"id": str(n), "title": f"Title {n}", "rights": "CC BY"} for n in range(len(EVERY_KIND))]
    take(
        *(
            record | {"access": access, "embargo_until": day and str(day)}
            for record, (access, day) in zip(came, EVERY_KIND, strict=True)
        )
    )
    file = exported(key)
    assert counts(run_import(*file)) == (0, 0, 6, 0)
    bin.trash(Document.objects.all())
    bin.purge(Document.objects.all())
    assert causes(run_import(*file), "warnings") == []
    assert held() == EVERY_KIND


@pytest.mark.parametrize("key", ["jsonl", "csv", "marcxml", "dc"])
def test_an_export_has_the_librarians_decision_and_not_the_statement_that_it_overruled(key):
    marc = b"=LDR  00000nam a2200000 a 4500\n=001  1\n=245  00$aRye\n=506  1\\$aAsk the donor.\n"
    run_import("a.mrk", marc)
    take({"id": "2", "title": "Oats", "rights": f"{EU}closedAccess", "dc.embargo.lift": str(DAY)})
    for document in Document.objects.all():
        editing.edit(document, {"access": "public", "embargo_until": None}, None)
    assert "edit was kept: access" in causes(run_import("a.mrk", marc), "warnings")[0]
    file = exported(key)
    bin.trash(Document.objects.all())
    bin.purge(Document.objects.all())
    run_import(*file)
    assert held() == [("public", None)] * 2


def test_a_named_record_opens_and_closes_its_document_and_undoing_takes_that_back():
    record = {"id": "1", "title": "Rye"}
    take(record | {"access": "staff", "embargo_until": "2080-01-01"})
    assert counts(run_import("a.jsonl", lines(record))) == (0, 0, 1, 0)
    update = run_import("b.jsonl", lines(record | {"access": "public", "embargo_until": str(DAY)}))
    assert (counts(update), held()) == ((0, 1, 0, 0), [("public", DAY)])
    undone(update)
    assert held() == [("staff", date(2080, 1, 1))]


def test_a_record_that_is_only_equal_closes_its_document_but_does_not_open_it():
    take({"title": "Rye"})
    closing, opening = take({"title": "Rye", "access": "staff"}, {"title": "Rye", "access": "public"})
    assert (closing.outcome, opening.outcome, held()) == ("updated", "duplicate", [("staff", None)])
    assert "ask for an update" in opening.message
    take({"title": "Rye", "access": "public"}, update=True)
    assert held() == [("public", None)]


def test_emptying_an_exports_cell_lifts_the_embargo_but_dropping_its_column_does_not():
    document = add(id="1", title="Rye", embargo_until=str(DAY))
    [record] = export.records_of(Document.objects.all())
    row = {"id": "1", "title": "Rye", "classmark_id": document.pk, "classmark_check": record.held_check}
    run_import("a.csv", table([*row, "access"], [*row.values(), "readers"]))
    assert held() == [("readers", DAY)]
    run_import("b.csv", table([*row, "access", "embargo_until"], [*row.values(), "readers", ""]))
    assert held() == [("readers", None)]


def test_an_upgrade_closes_what_stored_records_close_and_their_files_still_find_them():
    stored = [
        Record(title="A", metadata={"access": "secret"}),
        Record(title="B", metadata={"dc.embargo.lift": str(DAY)}),
        Record(title="C", rights=f"{EU}closedAccess"),
        Record(title="D", rights=f"{EU}openAccess"),
        Record(title="E", metadata={"ERİŞİM DURUMU": "Kapalı"}),
        Record(title="F", metadata={"dc.embargo.lift": "2001-01-01"}),
        Record(title="G", metadata={"KISITLAMA": "Var"}),
        Record(title="H", metadata={"documents": [{"security": "staffonly"}]}),
        Record(title="I", abstract="On rye.\n\nEmbargoed until 1 May 2090."),
    ]
    for record in stored:
        fingerprint = Arrival.of(record, None).fingerprint
        values = {"title": record.title, "rights": record.rights, "metadata": record.metadata}
        values["abstract"] = record.abstract
        Content.objects.create(document=Document.objects.create(fingerprint=fingerprint, **values))
    run_import("a.mrk", b"=LDR  00000nam a2200000 a 4500\n=245  00$aRye\n=506  1\\$g20900501\n")
    Document.objects.update(embargo_until=None)

    import_module("library.migrations.0029_stated_access").close(apps, None)
    closed, untouched, embargoed = ("staff", None), ("readers", None), ("readers", DAY)
    expected = [closed, embargoed, closed, untouched, closed, untouched, closed, closed, embargoed, embargoed]
    assert (held(), document_counts.count(access="staff")) == (expected, 5)
    again = lines(
        *(
            {"title": record.title, "rights": record.rights, "abstract": record.abstract, **record.metadata}
            for record in stored
        )
    )
    assert (counts(run_import("a.jsonl", again)), held()) == ((0, 0, 9, 0), expected)


def test_an_embargo_lifts_on_its_day_and_then_counts_as_a_change(client, monkeypatch):
    today = timezone.localdate()
    document = add(text="The river floods.", topics=["Rivers"], embargo_until=str(today + timedelta(1)))
    other = add(text="Later.", embargo_until=str(DAY))
    client.force_login(User.objects.create_user("reader"))
    original = f"/api/v1/documents/{document.pk}/original/"
    assert client.get(original).status_code == 403
    monkeypatch.setattr(timezone, "localdate", lambda: today + timedelta(1))
    assert client.get(original).getvalue() == b"The river floods."
    embargoes.note_lifted()
    assert list(Document.objects.filter(changed_at__gt=other.changed_at)) == [document]


def test_files_that_move_to_a_near_duplicate_stay_closed():
    closed = add(file=("a.txt", b"Rye."), access="staff", embargo_until=str(DAY))
    entry, user = add(title="Rye", text=""), User.objects.create(username="a")
    entry.similar_to = closed
    entry.save()
    queue = NearDuplicates.__new__(NearDuplicates)
    before = queue.decide(entry, "bin_earlier", {MAIN: [closed.pk]}, user)
    assert catalogue("filename", "access", "embargo_until") == [("a.txt", "staff", DAY)]
    queue.undo("bin_earlier", [(entry, before)], user)
    assert held() == [("staff", DAY), ("readers", None)]


def test_it_is_set_on_the_form_by_the_api_beside_an_upload_and_in_the_settings(admin_client, api):
    assert admin_client.post("/admin/settings/", SETTINGS | {"default_access": "staff"}).status_code == 302
    document = add(title="Rye")
    assert (held(), api.get("/api/v1/settings/").json()["public_catalogue"]) == ([("staff", None)], False)
    form = {"revision": document.revision, "access": "public", "initial-access": "staff", "embargo_until": "2090-05-01"}
    assert (
        "as 2030-12-31"
        in admin_client.post(f"/admin/documents/{document.pk}/edit/", form | {"embargo_until": "1/5/90"}).text
    )
    page = admin_client.post(f"/admin/documents/{document.pk}/edit/", form, follow=True).text
    assert (held(), "Under embargo" in page, "Changed: Access, Embargo until" in page) == (
        [("public", DAY)],
        True,
        True,
    )
    address = f"/api/v1/documents/{document.pk}/"
    assert api.patch(address, {"access": "all"}, format="json").status_code == 400
    assert api.patch(address, {"embargo_until": None}, format="json").json()["embargo_until"] is None
    for name, content in (("a.txt", b"Oats."), ("b.zip", zipped({"c.txt": "Wheat."}))):
        admin_client.post("/admin/upload/", {"file": SimpleUploadedFile(name, content), "embargo_until": str(DAY)})
    work()
    assert held() == [("public", None), ("staff", DAY), ("staff", DAY)]
