import pytest
from django.urls import reverse

from library.models import Document, Topic
from library.services import editing, keywords, labels
from tests.formats.documents.files import pdf
from tests.samples import add, demo_records, file_everything, record, topic_names, trained_library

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
