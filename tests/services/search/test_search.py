import io
import unicodedata

import numpy as np
import pytest
from django.core.management import call_command
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from classifier.search import ranking
from library.models import Document, SearchEntry
from library.services.documents import editing
from library.services.search import search_entries, search_index, searching
from library.services.search.document_filters import DocumentFilter
from library.services.search.search_snippets import snippets
from tests.samples import add, file_everything, record, take
from tests.searching import found, listed

pytestmark = pytest.mark.django_db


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


def test_the_accents_that_were_typed_rank_first():
    cow, plain, ministry = (add(text=text, language="vi") for text in ("con bò ăn cỏ", "bo mạch chủ", "bộ bộ bộ"))
    assert [found(query)[0] for query in ("bò", "bộ", "mạch bo")] == [cow, ministry, plain]
    assert len(found("bò")) == 3
    elegant, often = add(text="şıklar", language="tr"), add(text="sık sık", language="tr")
    assert (found("şık"), found("sık")) == ([elegant, often], [often, elegant])


def test_a_word_without_accents_is_taken_as_the_one_most_likely_meant():
    take(*(record(f"Sütçü {number} litre süt sattı.", language="tr") for number in range(12)))
    rules, shot = add(text="SUT yayımlandı.", language="tr"), add(text="Şut auta gitti.", language="tr")
    assert set(found("sut")[-2:]) == set(found("SUT")[-2:]) == {rules, shot}
    assert found("şut")[0] == shot


def test_a_lone_syllable_is_taken_as_the_word_that_documents_are_about():
    take(*(record(f"xã {number} thuộc huyện này ở miền núi cao", language="vi") for number in range(12)))
    medicines = {add(text=f"thuốc {number}: giá thuốc, nhà thuốc, thuốc thuốc", language="vi") for number in range(3)}
    assert set(found("thuoc")[:3]) == medicines
    assert medicines.isdisjoint(found("thuộc")[:12])


def test_a_neighbour_shows_which_accents_were_meant():
    take(*(record(f"tình {number} yêu, may mắn, tình bạn may", language="vi") for number in range(20)))
    computers = {add(text=f"một chiếc máy tính mới số {number} của tôi", language="vi") for number in range(2)}
    assert set(found("may tinh")[:2]) == computers


def test_the_best_match_is_first_however_old_and_every_page_is_reached(monkeypatch):
    monkeypatch.setattr(ranking, "OPENED", 3)
    titled, often = add(title="Cow", text="one", language="en"), add(text="cow cow x", language="en")
    take(*(record(f"cow {number} x", language="en") for number in range(9)))
    file_everything()
    assert found("cow")[:2] == [titled, often]
    for listing, count in ((listed("cow"), 11), (listed("cow x"), 10)):
        paged = [document for start in range(0, 12, 2) for document in listing[start : start + 2]]
        assert (paged, len(set(paged))) == (listing[:], count)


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
    monkeypatch.setattr(searching, "CHECKED", 4)
    take(*(record(f"{'red wine' if number % 2 else 'wine red'} {number}", language="en") for number in range(20)))
    file_everything()
    early, whole = listed('"red wine"', needed=3), listed('"red wine"')
    assert (early.count(), early.count_is_exact, early.facets().exact) == (4, False, False)
    assert (whole.count(), whole.count_is_exact, whole.facets().exact) == (10, True, True)
    assert early[:4] == whole[:4]


@pytest.mark.parametrize("looked_up", [0, 100])
def test_a_rare_phrase_of_common_words_opens_few_of_their_documents(monkeypatch, looked_up):
    monkeypatch.setattr(searching, "CHECKED", 4)
    monkeypatch.setattr(search_entries, "LOOKED_UP", looked_up)
    right = add(text="Some old red wine.", language="en")
    take(*(record(f"wine {number} red and old", language="en") for number in range(30)))
    file_everything()
    early = listed('"old red wine"', needed=3)
    assert (early[:3], early.count_is_exact) == ([right], True)
    ids = np.array(Document.objects.values_list("id", flat=True))
    assert ids[search_entries.with_pairs(early.clauses[0], ids, len(ids))].tolist() == [right.pk]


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
    monkeypatch.setattr(
        search_index, "_searchable", lambda item, text, _: searchable(item, None if text == "!" else text, ())
    )
    take(record("!", title="Bad apple", language="en"), record("A good apple.", language="en"))
    file_everything()
    assert {document.status for document in found("apple")} == {"failed", "review"}


def test_an_edit_is_indexed_again_and_a_deletion_leaves_nothing():
    document = add(title="Oldname", text="kitapları", language="en")
    editing.edit(document, {"title": "Newname", "language": "tr"}, None)
    file_everything()
    assert (found("oldname"), found("newname kitap")) == ([], [document])
    document.delete()
    assert not SearchEntry.objects.exists()


@pytest.mark.parametrize("looked_up", [0, 100])
def test_filters_and_the_bin_narrow_a_search(monkeypatch, looked_up):
    monkeypatch.setattr(search_entries, "LOOKED_UP", looked_up)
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
    pieces = st.sampled_from(
        [
            *"\"'\\%:&|!*(){}\0\ud800 ",
            "title:",
            "subject:",
            "keyword:",
            "year:",
            "2000",
            "..",
            " -",
            " OR ",
            " NOT ",
            "isbn ",
            "it's",
            "100",
            "ı" * 3000,
            "a " * 200,
        ]
    )

    @settings(max_examples=30, suppress_health_check=list(HealthCheck))
    @given(st.lists(pieces | st.text()).map("".join))
    def check(query):
        listing = listed(query)
        assert not {*listing.closest(5)} & {*listing[:]}
        assert listing.corrected() != query.strip() or not query.strip()
        assert listed(query, match="best").count() >= listing.count() or "NOT" in query or "-" in query
        assert len(snippets(listing[:], listing.clauses)) == listing.count() == listing.facets().status.total()

    check()
    assert found("%") == []
