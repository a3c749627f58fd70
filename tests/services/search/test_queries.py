import random

import pytest

from library.models import Document, Keywords, Placement, Scheme, Topic
from library.models.search import SearchSegment
from library.services.documents import keyword_editing
from library.services.documents.visibility import READER
from library.services.filing import after_filing
from library.services.search import export
from library.services.search.search_snippets import marked_title, snippets
from tests.samples import add, file_everything, record, take
from tests.searching import found, listed

pytestmark = pytest.mark.django_db


def names(q, **filters):
    return " ".join(sorted(document.external_id for document in found(q, **filters)))


def test_operators_brackets_prefixes_and_years_find_what_was_asked():
    texts = {"a": "teacher school", "b": "teacher university", "c": "university library", "d": "tutor happy school"}
    dates = {"a": "1990-05-01", "b": "2000-12-31", "c": "2001"}
    take(*(record(text, id=key, date=dates.get(key, ""), language="en") for key, text in texts.items()))
    add(id="e", title="Either or", identifiers=["10.1016/S0140-6736(05)67-1"], language="en")
    expected = {
        "teacher -university": "a",
        "teacher NOT university": "a",
        "teacher AND NOT university": "a",
        "teacher OR university": "a b c",
        "teacher or university": "",
        "the tutor happy school": "",
        "either or or either": "e",
        "teacher school OR university library": "a c",
        "school (teacher OR tutor)": "a d",
        "(teacher OR tutor) -(school happy)": "a b",
        "teacher OR library -university": "a",
        'school -"teacher school"': "d",
        '"university teacher" OR "happy school"': "d",
        "-teacher -title:either": "c d",
        "title:(either OR school)": "e",
        "teacher OR library year:2000..": "b c",
        "teacher year:1990 OR library year:2001": "a c",
        "univ*": "b c",
        "universit* -librar*": "b",
        "happy*": "d",
        "teachers*": "",
        "year:1990..2000": "a b",
        "year:2000-1990 school": "a",
        "2001..": "c",
        "year:..1999": "a",
        "teacher -year:2000": "a",
        "OR": "e",
        "teacher OR": "a b",
        "((teacher) school": "a",
        "teacher) - school": "a",
        "(10.1016/S0140-6736(05)67-1)": "e",
    }
    assert {query: names(query) for query in expected} == expected


def test_any_tree_of_conditions_finds_what_plain_logic_does():
    chance, words = random.Random(0), ["red", "green", "blue", "black"]
    having = {f"d{number}": {word for bit, word in enumerate(words) if number >> bit & 1} for number in range(16)}
    take(*(record(" ".join([key, *own]), id=key, language="en") for key, own in having.items()))
    file_everything()

    def drawn(depth):
        if not depth or chance.random() < 0.2:
            word = chance.choice(words)
            return word, {key for key, own in having.items() if word in own}
        (one, first), (other, second) = drawn(depth - 1), drawn(depth - 1)
        both, either = (f"({one} {other})", first & second), (f"({one} OR {other})", first | second)
        return chance.choice([both, either, (f"(NOT {one})", having.keys() - first)])

    for query, expected in (drawn(3) for _ in range(30)):
        assert names(query) == " ".join(sorted(expected)), query


def test_a_prefix_finds_turkish_words_whatever_their_stems():
    books = add(text="Kitabın kapağı", language="tr")
    add(text="Kitle", language="tr")
    assert found("kitab*") == found("kitabı*") == found("kapag*") == [books]
    assert snippets([books], listed("kita*").clauses)[books.pk].marks == [(0, 7)]


def test_a_word_that_was_asked_for_in_a_field_is_not_marked_elsewhere():
    document = add(title="Çelik köprü", text="Çelik köprü yapımı", authors=["Çelik, Ayşe"], language="tr")
    clauses = listed("author:celik title:kopru yapim").clauses
    assert marked_title(document.title, clauses, "tr").marks == [(6, 11)]
    assert snippets([document], clauses)[document.pk].marks == [(12, 18)]


def test_the_closest_follow_but_nothing_acts_on_them():
    both = add(text="solar panel", language="en")
    rare, common = add(text="solar wind", date="2020", language="en"), add(text="panel talk", language="en")
    add(text="panel door", date="2020", language="en")
    add(text="nothing", language="en")
    listing, best = listed("solar panel -door"), listed("solar panel -door", match="best")
    assert (listing[:], listing.closest(5)) == ([both], [rare, common])
    assert (best[:], best.loose_among(best[:])) == ([both, rare, common], {rare.pk, common.pk})
    assert list(export.chosen({"q": "solar panel", "match": "best"})) == [both]
    assert export.count({"q": "solar panel", "match": "best"}) == 1
    assert found("what is a solar cell? year:2020", match="best") == [rare]


def test_a_topic_is_found_by_any_name_with_its_narrower_topics_and_renaming_it_reindexes_nothing():
    filed = add(text="Pay rose.", topics=["People > Teachers"], language="en")
    narrower = add(text="Lương tăng.", topics=["People > Teachers > Head masters"], language="vi")
    add(text="Pay fell.", topics=["People > Nurses"], language="en")
    mentions = add(text="Teachers met.", language="en")
    topic, segments = Topic.objects.get(name="Teachers"), list(SearchSegment.objects.all())
    topic.names = {"en": "Teachers", "tr": "Öğretmen", "vi": "Giáo viên"}
    topic.alternative_names = {"en": ["Teaching staff"]}
    topic.save()
    for query in ("öğretmenler", "ogretmen", "giao vien", "staff", '"teaching staff"', "subject:teacher", "öğret*"):
        assert set(found(query)) == {filed, narrower}, query
    assert set(found("teacher")) == {filed, narrower, mentions}
    assert found("pay giáo viên") == found("öğretmen -masters") == found("subject:teach* rose") == [filed]
    assert found("giảo viên") == found("pay viên") == found("subject:pay") == found("title:teachers") == []
    assert list(SearchSegment.objects.all()) == segments


def test_a_further_schemes_topics_and_class_numbers_are_searched():
    document, scheme = add(text="Rain.", language="en"), Scheme.objects.create(pk=2, slug="dewey", name="Dewey")
    topic = Topic.objects.create(scheme=scheme, name="Meteorology", notation="551.5")
    Placement.objects.create(document=document, scheme=scheme, topics=[topic.pk], filing="confirmed")
    assert found("meteorology") == found("subject:551.5") == [document]


def test_the_further_fields_and_keywords_are_searched():
    document = add(
        title="Enflasyon",
        language="tr",
        type="thesis",
        contributors=[{"name": "Kaya, Ayşe", "role": "adviser"}],
        other_titles=[{"language": "en", "text": "Inflation"}],
        other_abstracts=[{"language": "en", "text": "Rising prices hurt."}],
        author_keywords=["para politikası"],
        metadata={"names_in_original_script": ["Толстой"]},
    )
    add(text="Para, Kaya ve faiz.", language="tr")
    for query in ("title:inflation", "prices", "price", "author:kaya", "author:толстой", "keyword:para", "thesis"):
        assert found(query) == [document], query
    keyword_editing.edit(document, ["merkez bankası"], None)
    after_filing.do_next_batch()
    assert found("merkez") == found("keyword:banka") == found('keyword:"merkez bankası"') == [document]


def test_a_misspelt_word_gets_a_suggestion_from_the_documents_in_the_list_only():
    add(text="The university library", topics=["A"], language="en")
    add(text="Öğretmenler geldi", topics=["A"], language="tr")
    add(text="Confidential", language="en")
    expected = {
        "univrsity -door": "university -door",
        "title:x (Libary OR nuiversity)": "title:x (library OR university)",
        "ogretmenlr?": "öğretmenler?",
        "confidentail": "confidential",
        "ogretmenler": "",
        "title:libary": "",
        "zzzzzz": "",
    }
    assert {query: listed(query).corrected() for query in expected} == expected
    assert listed("confidentail", status="archived").corrected() == ""


def test_a_hidden_text_leaves_no_trace_in_a_search():
    secret = add(title="Red wine", abstract="On grapes.", text="Wine red, zebra stripes.", topics=["A"], language="en")
    Document.objects.update(embargo_until="2999-01-01")
    Keywords.objects.create(document=secret, texts=["zebra"], keys=["zebra"])
    hidden = {"visible": READER}
    for query in ("zebra", "zeb*", '"wine red"', "keyword:zebra"):
        assert (found(query), found(query, **hidden)) == ([secret], []), query
    assert found("zebra", match="best", **hidden) == found(keyword="zebra", **hidden) == []
    assert found('"red wine"', **hidden) == found("wine -zebra", **hidden) == [secret]
    assert (listed("zebrra").corrected(), listed("zebrra", **hidden).corrected()) == ("zebra", "")
    listing = listed("wine", **hidden)
    assert (snippets(listing[:], listing.clauses)[secret.pk].text, listing.facets().keyword) == ("On grapes.", {})
    assert listed("wine").facets().keyword == {"zebra": 1}


def test_only_staff_find_a_document_by_an_internal_field():
    notes = {"provenance": "Gift of Quentin", "series": "Quentin gift signed", "remark": "Torn spine"}
    document = add(title="Maps", metadata=notes, topics=["A"], language="en")
    other = add(title="Atlas", metadata={"provenance": "Bought from Zebulon"}, topics=["A"], language="en")
    for query, expected in {'"gift of quentin"': document, "zebulon": other, "zebu*": other}.items():
        assert (found(query), found(query, visible=READER)) == ([expected], []), query
    assert found('"quentin gift"', visible=READER) == [document]
    assert found("torn spine", visible=READER) == found('"torn spine"') == [document]
    assert (listed("zebulan").corrected(), listed("zebulan", visible=READER).corrected()) == ("zebulon", "")


def test_hidden_documents_do_not_sway_a_readers_order():
    red, blue = (add(text=colour, topics=["A"], language="en") for colour in ("red", "blue"))
    take(*(record(f"blue {number}", language="en") for number in range(5)))
    file_everything()
    assert (found("red OR blue")[0], found("red OR blue", visible=READER)) == (red, [blue, red])
