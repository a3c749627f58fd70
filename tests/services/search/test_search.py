import io
import unicodedata

import numpy as np
import pytest
from django.core.management import call_command
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from library.models import Document, SearchEntry
from library.services.documents import editing
from library.services.search import matching, search_index
from library.services.search.document_filters import DocumentFilter
from library.services.search.listing import Listing
from library.services.search.search_snippets import snippets
from tests.samples import add, file_everything, record, take

pytestmark = pytest.mark.django_db


def listed(q, needed=None, **filters):
    chosen = DocumentFilter({"q": q, **filters}, Document.objects.all())
    assert chosen.is_valid(), chosen.errors
    return Listing(chosen, needed)


def found(q, **filters):
    return listed(q, **filters)[:]


def snippet(q):
    listing = listed(q)
    [document] = listing[:]
    return snippets([document], listing.clauses)[document.pk]


def marked(q):
    return [text for text, is_marked in snippet(q).parts if is_marked]


@pytest.mark.parametrize(
    ("language", "query", "word"),
    [
        ("tr", "kitap", "kitapları"),
        ("tr", "kitaplari", "kitabın"),
        ("tr", "ışık", "IŞIK"),
        ("tr", "ISIK", "ışığı"),
        ("tr", "istanbul", "İstanbul'da"),
        ("tr", "İSTANBUL’UN", "Istanbul"),
        ("tr", "yol", "yolu"),
        ("vi", "tieng viet", "tiếng Việt"),
        ("vi", "hoà bình", "Hòa Bình"),
        ("vi", "duong", "Ðường"),
        ("vi", "y tế", unicodedata.normalize("NFD", "y tế")),
        ("en", "library", "Libraries"),
        ("en", "cafe", "Café's"),
        ("de", "bucher", "Bücher"),
        ("zh", '"图书"', "图 书"),
    ],
)
def test_a_word_is_found_however_it_is_inflected_or_typed(language, query, word):
    document = add(text=f"1 {word} 2", language=language)
    take(*(record("Başka bir metin, other words.", id=code, language=code) for code in ("tr", "vi", "en")))
    file_everything()
    assert found(query) == [document]
    assert unicodedata.normalize("NFC", " ".join(marked(query))) == unicodedata.normalize("NFC", word)


def test_exact_accents_rank_first():
    cow, plain, ministry = (add(text=text, language="vi") for text in ("con bò ăn cỏ", "bo mạch chủ", "bộ bộ bộ"))
    assert [found(query)[0] for query in ("bò", "bo", "bộ")] == [cow, plain, ministry]
    assert len(found("bò")) == 3
    elegant, often = add(text="şıklar", language="tr"), add(text="sık sık", language="tr")
    assert (found("şık"), found("sık")) == ([elegant, often], [often, elegant])


def test_exact_accents_and_titles_come_first_among_more_matches_than_are_ranked(monkeypatch):
    monkeypatch.setattr(matching, "RANKED", 3)
    titled, cow = add(title="Con bò", text="một", language="vi"), add(text="bò", language="vi")
    take(*(record(f"bộ {number}", language="vi") for number in range(9)))
    file_everything()
    listing = listed("bò")
    assert listing[:2] == [titled, cow]
    assert len({document for start in range(0, 12, 2) for document in listing[start : start + 2]}) == 11


def test_words_side_by_side_and_often_rank_higher():
    together = add(text="one solar panel stood two miles off", language="en")
    often = add(text="panel one panel and solar or solar", language="en")
    apart = add(text="panel one two miles off solar stood", language="en")
    assert found("solar panel") == [together, often, apart]


def test_a_phrase_needs_its_words_in_order_and_in_one_field():
    right = add(text="It is to be,\nor not.", language="en")
    add(text="Not or be to.", language="en")
    add(title="To be", text="or not", language="en")
    assert found('"to be or not"') == found("“to be or not”") == found('"to be or not') == [right]
    assert len(found("to be or not")) == 3


def test_a_phrase_stops_early_only_when_it_says_so(monkeypatch):
    monkeypatch.setattr(matching, "RANKED", 2)
    monkeypatch.setattr(matching, "CHECKED", 4)
    take(*(record(f"{'red wine' if number % 2 else 'wine red'} {number}", language="en") for number in range(20)))
    file_everything()
    early, whole = listed('"red wine"', needed=3), listed('"red wine"')
    assert (early.count(), early.count_is_exact, early.facets().exact) == (4, False, False)
    assert (whole.count(), whole.count_is_exact, whole.facets().exact) == (10, True, True)
    assert early[:4] == whole[:4]


@pytest.mark.parametrize("looked_up", [0, 100])
def test_a_rare_phrase_of_common_words_opens_few_of_their_documents(monkeypatch, looked_up):
    monkeypatch.setattr(matching, "CHECKED", 4)
    monkeypatch.setattr(matching, "_LOOKED_UP", looked_up)
    right = add(text="Some old red wine.", language="en")
    take(*(record(f"wine {number} red and old", language="en") for number in range(30)))
    file_everything()
    early = listed('"old red wine"', needed=3)
    assert (early[:3], early.count_is_exact) == ([right], True)
    ids = np.array(Document.objects.values_list("id", flat=True))
    assert matching._with_pairs(ids, early.clauses).tolist() == [right.pk]


def test_an_identifier_in_quotes_is_found():
    book = add(text="A book.", language="en", identifiers=["978-0-306-40615-7"])
    assert found('"0-306-40615-2"') == [book]


def test_the_last_page_of_a_long_book_is_found_together_with_the_first():
    pages = [" ".join(f"the w{page}x{word} of" for word in range(130)) + " " + "filler " * 420 for page in range(1000)]
    book = add(text="Aardvarks open it. " + "\f".join(pages) + "And the last zebra sleeps.", language="en")
    assert len(book.content.text) > 4_000_000
    assert found("aardvark zebra") == found('"the last zebra"') == found("w999x129") == [book]
    assert found('"the zebra"') == []
    assert snippet("zebra").text.endswith("And the last zebra sleeps.")
    assert marked("w512x7") == ["w512x7"]


def test_catalogue_fields_are_searched_together_or_by_name():
    book = add(
        title="Kar",
        authors=["Pamuk, Orhan"],
        publisher="İletişim",
        abstract="Bir şairin yolculuğu",
        metadata={"shelf": {"marks": ["PL248"]}},
        id="b-17",
        language="tr",
    )
    about = add(text="Pamuk tarlasına kar yağdı.", language="tr")
    for query in ("orhan pamuk", "author:pamuk", "Title: kar", "publisher:iletisim", "şair", "pl248", "b-17"):
        assert found(query) == [book], query
    assert (found("pamuk"), found("title:pamuk")) == ([book, about], [])
    assert marked("şair") == ["şairin"]


@pytest.mark.parametrize(
    "stored", ["978-0-306-40615-7", "9780306406157", "urn:isbn:0306406152", "0-306-40615-2 (pbk.)"]
)
def test_an_isbn_is_found_however_it_is_written(stored):
    book = add(title="Codes", identifiers=[stored], language="en")
    add(title="Other", identifiers=["9780306406164"], language="en")
    for query in ("9780306406157", "978-0-306-40615-7", "ISBN 978 0 306 40615 7", "isbn:0306406152", '"0-306-40615-2"'):
        assert found(query) == found(f"codes {query}") == [book], query


def test_a_file_that_cannot_be_read_is_found_by_its_title_and_name():
    broken = add(file=("annual_report-2020.pdf", b"%PDF-1.7 broken"), title="Yıllık rapor")
    assert broken.status == "failed"
    assert found("annual report") == found("yillik") == [broken]


def test_a_document_that_stops_the_indexer_fails_alone_and_is_found_by_its_title(monkeypatch):
    searchable = search_index._searchable
    monkeypatch.setattr(search_index, "_searchable", lambda item, text: searchable(item, None if text == "!" else text))
    take(record("!", title="Bad apple", language="en"), record("A good apple.", language="en"))
    file_everything()
    assert [document.status for document in found("apple")] == ["failed", "review"]


def test_an_edit_is_indexed_again_and_a_deletion_leaves_nothing():
    document = add(title="Oldname", text="kitapları", language="en")
    editing.edit(document, {"title": "Newname", "language": "tr"}, None)
    file_everything()
    assert (found("oldname"), found("newname kitap")) == ([], [document])
    document.delete()
    assert not SearchEntry.objects.exists()


@pytest.mark.parametrize("looked_up", [0, 100])
def test_filters_and_the_bin_narrow_a_search(monkeypatch, looked_up):
    monkeypatch.setattr(matching, "_LOOKED_UP", looked_up)
    old, new, binned = (add(text=f"rain {year}", date=year, language="en") for year in ("1999", "2020-05", "2020"))
    Document.objects.filter(pk=binned.pk).update(trashed_at=binned.created_at)
    assert (set(found("rain")), found("rain", year=2020)) == ({old, new}, [new])
    assert (found("rain", status="trashed"), found("rain", topic="None such")) == ([binned], [])
    assert list(DocumentFilter({"q": "rain", "year": 1999}, Document.objects.all()).qs) == [old]
    filed = add(text="rain", language="en", topics=["Weather"])
    assert (found("rain", status="archived"), set(found("rain", status="review"))) == ([filed], {old, new})
    assert list(DocumentFilter({"q": "rain"}, Document.objects.filter(date="1999")).qs) == [old]


def test_the_index_is_made_again_from_the_documents(monkeypatch):
    monkeypatch.setattr(search_index, "_BATCH", 2)
    take(*(record(f"rain {number}", language="en") for number in range(5)))
    file_everything()
    SearchEntry.objects.filter(pk__gt=Document.objects.earliest("id").pk).delete()
    assert len(found("rain")) == 1
    call_command("reindex", stdout=io.StringIO())
    assert len(found("rain")) == 5


def test_any_string_is_a_query():
    take(*(record(f"100% {code} it's", language=code) for code in ("tr", "vi", "en")))
    file_everything()
    pieces = st.sampled_from([*"\"'\\%:&|!*(){}\0\ud800 ", "title:", "isbn ", "it's", "100", "ı" * 3000, "a " * 200])

    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(st.lists(pieces | st.text()).map("".join))
    def check(query):
        listing = listed(query)
        assert len(snippets(listing[:], listing.clauses)) == listing.count() == listing.facets().status.total()

    check()
    assert found("%") == []
