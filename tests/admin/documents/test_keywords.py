import pytest

from library.models import BarredWord, Keywords
from library.services.documents import keyword_editing
from library.services.documents.keywords import find_pending_keywords
from tests.samples import add

pytestmark = pytest.mark.django_db


@pytest.fixture
def document():
    document = add(text="Wheat.", language="en")
    find_pending_keywords()
    return document


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ("Hanoi, 1954\r\n<b>oats</b>", ["Hanoi, 1954", "<b>oats</b>"]),
        ("rye, oats", ["rye", "oats"]),
        ("rye; 1,3-butadiene", ["rye", "1,3-butadiene"]),
        ("", []),
    ],
)
def test_a_librarian_types_or_pastes_keywords(admin_client, document, typed, saved):
    page = admin_client.post(f"/admin/documents/{document.pk}/keywords/", {"keywords": typed}, follow=True)
    assert page.context["keywords"] == saved
    assert b"<b>oats" not in page.content


def test_a_colleagues_keywords_are_not_undone_unseen(admin_client, document):
    address = f"/admin/documents/{document.pk}/keywords/"
    shown = admin_client.get(address).context["form"]["shown"].value()
    keyword_editing.edit(document, ["rye"], None)
    assert "They wrote: rye" in admin_client.post(address, {"keywords": "oats", "shown": shown}).text
    assert Keywords.objects.get().texts == ["rye"]
    admin_client.post(address, {"find_again": "1"})
    find_pending_keywords()
    assert Keywords.objects.get().texts == ["wheat"]


def test_words_are_barred_and_allowed_again(admin_client, document):
    address = "/admin/documents/barred-words/"
    assert "Write the word or phrase" in admin_client.post(address, {"words": "oats, ?"}).text
    assert not BarredWord.objects.exists()
    page = admin_client.post(address, {"words": "Wheat, dry farming,"}, follow=True)
    assert ([one.word for one in page.context["words"]], Keywords.objects.get().texts) == (["dry farming", "Wheat"], [])
    admin_client.post(f"{address}{BarredWord.objects.get(word='Wheat').pk}/allow/")
    find_pending_keywords()
    assert Keywords.objects.get().texts == ["wheat"]
