import pytest
from django.urls import reverse

from library.models import Document, Topic
from library.services.base import audit
from library.services.documents import editing, keywords, labels
from library.services.documents.history import history_of
from library.services.intake import undo
from library.services.promise import preferences
from library.services.topics import topic_merging
from tests.formats.documents.files import pdf
from tests.importing import run_import, work
from tests.samples import add, demo_records, file_everything, record, take, topic_names, trained_library

pytestmark = pytest.mark.django_db


def url(document, part=""):
    return reverse(f"admin:document{part}", args=[document.pk])


def as_a_browser_sends(client, document):
    """The edit form as it is shown, untouched."""
    shown = client.get(url(document, "_edit")).context["form"].initial
    sent = {name: str(value).replace("\r\n", "\n").replace("\n", "\r\n") for name, value in shown.items()}
    return sent | {f"initial-{name}": value for name, value in sent.items()}


def test_the_page_says_where_a_document_is_filed_and_why(admin_client):
    trained_library()
    document = add(demo_records(labelled=False)[0] | {"publisher": "A <b> press", "shelf": ["B2", "C3"]})
    while keywords.find_pending_keywords():
        pass
    html = admin_client.get(url(document)).text
    for expected in ("A &lt;b&gt; press", "B2; C3", "<mark>", "Similar confirmed", "?keyword=", "en v1 (linear)"):
        assert expected in html


def test_the_history_does_not_add_queries(admin_client, admin_user, queries_of):
    document = add(title="First title", topics=["Art"])
    few = queries_of(url(document))
    for number in range(5):
        labels.confirm(document, document.topics, admin_user)
        editing.edit(document, {"title": f"Title {number}"}, admin_user)
    assert queries_of(url(document)) == few
    assert "<dd>First title</dd>" in admin_client.get(url(document)).text


def test_a_book_is_read_a_page_at_a_time(admin_client):
    document = add(text="page after page " * 100_000 + "finis")
    first, last = (admin_client.get(url(document), {"page": number}).text for number in (1, 9999))
    assert len(first) < 40_000
    assert "finis" in last
    assert "finis" not in first


def test_a_correction_needs_the_revision_that_was_shown(admin_client):
    document, law = add(topics=["Art"]), Topic.objects.create(name="Law", key="law")
    stale = admin_client.post(url(document, "_topics"), {"topics": law.pk, "revision": 7}, follow=True)
    assert "Somebody else changed" in stale.text
    assert topic_names(document) == ["Art"]
    admin_client.post(url(document, "_topics"), {"topics": law.pk, "revision": 0})
    assert topic_names(document) == ["Law"]


def test_only_the_fields_that_were_touched_count_as_edited(admin_client):
    document = add(title="Two\nlines", abstract="One.\r\nTwo. ", authors=["A", "B"], date="2020")
    admin_client.post(url(document, "_edit"), as_a_browser_sends(admin_client, document) | {"authors": "A\r\n\r\nC "})
    document.refresh_from_db()
    assert (document.authors, document.edited_fields) == (["A", "C"], ["authors"])


def test_another_language_has_it_classified_again(admin_client):
    trained_library()
    document = add(demo_records(labelled=False)[0] | {"language": "tr"})
    assert document.reason == "no_model"
    admin_client.post(url(document, "_edit"), as_a_browser_sends(admin_client, document) | {"language": "en"})
    file_everything()
    document.refresh_from_db()
    assert (document.language, document.model.language) == ("en", "en")


def test_an_edit_that_meets_a_colleagues_loses_neither(admin_client, admin_user):
    document = add(title="Old")
    mine = as_a_browser_sends(admin_client, document) | {"title": "Mine"}
    editing.edit(document, {"publisher": "Theirs"}, admin_user)
    reply = admin_client.post(url(document, "_edit"), mine)
    assert "nothing was saved" in reply.text
    assert Document.objects.get().title == "Old"
    admin_client.post(url(document, "_edit"), reply.context["form"].data)
    assert Document.objects.values_list("title", "publisher").get() == ("Mine", "Theirs")


@pytest.mark.parametrize("date", ["soon", "01/02/2024", "01/02/2024 10:30", "2020-02-30"])
def test_an_impossible_or_ambiguous_date_is_refused_beside_its_field(admin_client, date):
    document = add()
    reply = admin_client.post(url(document, "_edit"), as_a_browser_sends(admin_client, document) | {"date": date})
    assert reply.context["form"].errors == {"date": ["Write the date as 2020-12-31, 2020-12 or 2020."]}


def test_a_failure_shows_its_cause_and_can_be_retried(admin_client):
    document = add(record(file=("broken.pdf", b"%PDF-1.4\nbroken")))
    html = admin_client.get(url(document)).text
    assert "The file could not be read" in html
    assert 'value="retry"' in html
    assert "Being filed" in admin_client.post(url(document, "_act"), {"action": "retry"}, follow=True).text


def test_a_document_goes_to_the_bin_and_back(admin_client):
    document = add(topics=["Art"])
    assert "is in the bin" in admin_client.post(url(document, "_act"), {"action": "trash"}, follow=True).text
    admin_client.post(url(document, "_act"), {"action": "restore"})
    assert Document.objects.get().status == "archived"


def test_a_pdf_is_shown_in_place(admin_client):
    content = pdf([["A line of text that is long enough to be read."]])
    document = add(record(file=("a.pdf", content)))
    assert f'<iframe class="cm-original" src="{url(document, "_original")}' in admin_client.get(url(document)).text
    reply = admin_client.get(url(document, "_original"))
    assert (reply["Content-Type"], reply["Content-Disposition"]) == ("application/pdf", 'inline; filename="a.pdf"')
    assert "script-src 'none'" in reply["Content-Security-Policy"]
    assert reply["X-Content-Type-Options"] == "nosniff"
    assert reply.getvalue() == content


@pytest.mark.parametrize("name", ["page.html", "page.pdf", "page.png"])
def test_a_web_page_is_only_ever_downloaded_whatever_its_name(admin_client, name):
    document = add(record(file=(name, b"<!doctype html><html><body><p>Some words.</p><script>1</script></html>")))
    assert admin_client.get(url(document, "_original")).status_code == 404
    reply = admin_client.get(url(document, "_download"))
    assert reply["Content-Disposition"].startswith("attachment")
    assert reply.getvalue().startswith(b"<!doctype")


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"text": "A headline\r\nThe story."}, "A headline"),
        ({"text": "word " * 13 + "straddling the limit"}, "word " * 13 + "…"),
        ({"text": "The story.", "title": "A title"}, "A title"),
    ],
)
def test_a_document_without_a_title_goes_by_its_first_words(admin_client, fields, name):
    assert admin_client.get(url(add(id="1e7205", **fields))).context["title"] == name


def test_the_bin_names_a_document_without_a_title_by_its_first_words(admin_client):
    document = add(text="Comets return.")
    admin_client.post(url(document, "_act"), {"action": "trash"})
    assert "Comets return." in admin_client.get(reverse("admin:bin")).text


@pytest.mark.parametrize("date", ["20201", "43831", "202012"])
def test_a_mistyped_year_is_no_count_of_days_in_the_form_or_the_api(admin_client, api, date):
    document = add(date="2019")
    form = admin_client.post(url(document, "_edit"), as_a_browser_sends(admin_client, document) | {"date": date})
    assert list(form.context["form"].errors) == ["date"]
    for sent in date, int(date):
        reply = api.patch(f"/api/v1/documents/{document.pk}/", {"date": sent})
        assert (reply.status_code, reply.json()["date"]) == (400, ["Write the date as 2020-12-31, 2020-12 or 2020."])
    assert Document.objects.get().date == "2019"


@pytest.fixture
def filed_by_a_model():
    """Under a target that has since risen, so that the model would not archive it again."""
    trained_library()
    document = add(
        id="A1", title=demo_records()[0]["title"], abstract=demo_records()[0]["text"], text="", language="en"
    )
    assert document.filing == "automatic"
    preferences.change(target_precision=0.999)
    return document


def state_of(document):
    file_everything()
    return Document.objects.values_list("status", "topics").get(pk=document.pk), document.labels.count()


@pytest.mark.parametrize("change", [{"title": "Something else"}, {"abstract": "Short."}, {"authors": ["A"]}])
def test_an_edit_leaves_a_document_where_the_model_filed_it(api, filed_by_a_model, change):
    assert api.patch(f"/api/v1/documents/{filed_by_a_model.pk}/", change).json()["status"] == "archived"
    assert state_of(filed_by_a_model) == (("archived", filed_by_a_model.topics), 1)


def test_an_import_may_mend_its_title_too_but_another_record_under_its_id_is_judged_anew(filed_by_a_model):
    mended = {"id": "A1", "title": f"{filed_by_a_model.title} (2nd ed.)", "abstract": filed_by_a_model.abstract}
    assert take(mended, update=True)[0].outcome == "updated"
    assert state_of(filed_by_a_model) == (("archived", filed_by_a_model.topics), 1)
    take({"id": "A1", "title": "Baking bread", "abstract": "Flour, water and salt."}, update=True)
    assert state_of(filed_by_a_model)[0] == ("review", [])


def test_a_change_of_language_says_that_the_document_is_classified_again(admin_client, filed_by_a_model):
    form = as_a_browser_sends(admin_client, filed_by_a_model) | {"language": "tr"}
    assert "being classified again" in admin_client.post(url(filed_by_a_model, "_edit"), form, follow=True).text


def test_the_history_has_the_merges_and_retirements_of_its_topics_while_it_had_them(admin_user):
    document = add(topics=["Old"])
    [old], [sky], [space], [heavens], [law] = (
        document.topics,
        *(add(text=name, topics=[name]).topics for name in ("Sky", "Space", "Heavens", "Law")),
    )
    labels.confirm(document, [sky], admin_user)
    with audit.acting("admin", lambda: admin_user.pk):
        topic_merging.merge(old, law)
        topic_merging.merge(sky, space)
        topic_merging.merge(space, heavens)
        topic_merging.retire(heavens)
    assert [(event.summary, event.user) for event in history_of(document)] == [
        ("Its topics were withdrawn", None),
        ("Heavens was retired", admin_user),
        ("Space was merged into Heavens", admin_user),
        ("Sky was merged into Space", admin_user),
        ("Review", admin_user),
        ("Import", None),
    ]


def test_the_history_has_the_undoing_of_its_import_and_its_return_from_the_bin():
    content = b'{"id": "1", "text": "A comet.", "language": "en"}\n'
    undo.start(run_import("list.jsonl", content), None)
    work()
    run_import("list.jsonl", content)
    summaries = [event.summary for event in history_of(Document.objects.get())]
    assert summaries == ["Restored from the bin", "Moved to the bin", "Undid an import"]


def test_a_long_history_is_whole(admin_client, admin_user):
    document = add(title="First title")
    for number in range(60):
        editing.edit(document, {"title": f"Title {number}"}, admin_user)
    assert "<dd>First title</dd>" in admin_client.get(url(document)).text
