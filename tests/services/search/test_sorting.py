from datetime import timedelta

import pytest

from library.services.search import sorting
from tests.samples import add, file_everything, record, take
from tests.searching import found, listed

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(("query", "looked_up"), [("", 100), ("kitap", 100), ("kitap", 0)])
def test_a_list_is_sorted_page_by_page_with_the_blank_last(monkeypatch, query, looked_up):
    monkeypatch.setattr(sorting, "LOOKED_UP", looked_up)
    rows = {"a": ("Çay", "Öz", "2001"), "b": ("Cuma", "Şen", "1999-05"), "c": ("Dağ", "Oz", ""), "d": ("", "", "2020")}
    for key, (title, author, date) in {**rows, "e": ("", "", "")}.items():
        add(text=f"kitap {key}", id=key, title=title, authors=[author] * bool(author), date=date, language="tr")
    if query:
        take(*(record("başka", title=f"A{n}", authors=["A"], date="1900", language="tr") for n in range(6)))
        file_everything()
    expected = {
        "title": "baced",
        "-title": "cabed",
        "author": "cabed",
        "date": "badec",
        "-date": "dabec",
        "id": "abcde",
    }
    for order, keys in expected.items():
        listing = listed(query, ordering=order)
        assert "".join(item.external_id for start in range(5) for item in listing[start : start + 1]) == keys, order
        assert "".join(item.external_id for item in listing[1:]) == keys[1:], order


def test_authors_and_types_are_counted_and_filter():
    one = add(text="rain", authors=["O'Neil, Ann (1950-)", "Işık, Ö."], type="thesis", language="tr")
    two = add(text="rain too", authors=["Işık, Ö."], type="Thesis", language="en")
    add(text="rain again", authors=["Işık, Ö. Can"], language="tr")
    counts = listed("rain").facets()
    assert counts.author == {"Işık, Ö.": 2, "Işık, Ö. Can": 1, "O'Neil, Ann (1950-)": 1}
    assert (counts.type, counts.names_exact, listed().facets(named=2).names_exact) == ({"Thesis": 2}, True, False)
    assert found(author_name="Işık, Ö.") == found(type="thesis") == [two, one]
    assert found(author_name="O'Neil, Ann (1950-)") == [one]


def test_a_list_is_narrowed_to_what_changed_since_a_time():
    old, new = add(text="rain", language="en"), add(text="more rain", language="en")
    assert found(changed_since=new.changed_at.isoformat()) == [new]
    assert found("rain", changed_since="2020-01-01", ordering="changed_at") == [old, new]
    assert found(changed_since=(new.changed_at + timedelta(seconds=1)).isoformat()) == []
