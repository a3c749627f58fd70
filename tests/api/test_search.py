import psycopg
import pytest
from django.db import connection

from library.models import Work
from tests.samples import add, file_everything, record, take


def test_a_search_gives_snippets_counts_and_facets(api):
    take(
        record("Eski kitapları okudu.", topics=["Kültür > Kitap"], language="tr", date="2021"),
        record("Bir kitap daha.", language="tr"),
        record("Maç bitti.", topics=["Spor"], language="tr"),
    )
    file_everything()
    reply = api.get("/api/v1/documents/", {"q": "kitap", "facets": "true", "page_size": 1, "page": 2}).json()
    assert (reply["count"], reply["count_is_exact"], reply["next"]) == (2, True, None)
    assert reply["results"][0]["snippet"] == {"text": "Bir kitap daha.", "marks": [[4, 9]]}
    assert {(row["value"], row["count"]) for row in reply["facets"]["topic"]} == {("Kültür", 1), ("Kültür > Kitap", 1)}
    assert (reply["facets"]["year"], reply["facets"]["exact"]) == ([{"value": "2021", "count": 1}], True)


def test_a_bad_filter_is_refused_but_no_query_is(api):
    for filters in ({"year": "soon"}, {"topic_id": "1.5"}, {"status": "lost"}, {"facets": "perhaps"}):
        assert api.get("/api/v1/documents/", filters).status_code == 400
    assert api.get("/api/v1/documents/", {"q": "\0 ' \" \\ :*"}).json()["count"] == 0


def test_a_filtered_set_is_filed_again_but_for_what_people_filed(api):
    take(record("rain", topics=["Weather"], language="en"), record("more rain", language="en"), record("sun"))
    file_everything()
    reply = api.post("/api/v1/documents/file_again/?q=rain")
    assert (reply.status_code, reply.json()) == (202, {"documents": 1})
    assert Work.objects.get(stage="filing").document.content.text == "more rain"
    assert api.post("/api/v1/documents/file_again/?year=soon").status_code == 400


@pytest.mark.parametrize("filters", ["q=snow", "keyword=snow", "topic=Snow", "q=rain&keyword=snow"])
def test_filing_an_empty_list_again_does_nothing(api, filters):
    take(record("more rain", language="en"))
    file_everything()
    reply = api.post(f"/api/v1/documents/file_again/?{filters}")
    assert (reply.status_code, reply.json()) == (202, {"documents": 0})


def test_the_best_matches_are_marked_where_they_are_loose(api):
    take(record("solar panel", authors=["Ay"], language="en"), record("solar wind", language="en"))
    file_everything()
    reply = api.get("/api/v1/documents/", {"q": "solar panel", "match": "best", "facets": "true"}).json()
    assert [row["loose"] for row in reply["results"]] == [False, True]
    assert (reply["facets"]["author"], reply["did_you_mean"]) == ([{"value": "Ay", "count": 1}], None)
    reply = api.get("/api/v1/documents/", {"q": "solar pannel"}).json()
    assert (reply["count"], reply["did_you_mean"]) == (0, "solar panel")
    assert api.get("/api/v1/documents/", {"match": "some"}).status_code == 400
    assert api.get("/api/v1/documents/", {"changed_since": "lately"}).status_code == 400


@pytest.mark.django_db(transaction=True)
def test_a_program_that_follows_changes_gets_one_that_was_being_saved_when_it_last_asked(api):
    def changed(since):
        reply = api.get(f"/api/v1/documents/?changed_since={since}").json()
        return [one["title"] for one in reply["results"]], reply["next_changed_since"]

    slow = add(title="Slow", text="One text.")
    with psycopg.connect(**connection.get_connection_params()) as other:
        other.execute("UPDATE library_document SET title = 'Saved at last' WHERE id = %s", [slow.pk])
        add(title="Quick", text="Another text.")
        titles, since = changed("2020-01-01")
        assert titles == ["Quick", "Slow"]
    titles, since = changed(since)
    assert titles == ["Quick", "Saved at last"]
    assert changed(since)[0] == []
