import csv
from datetime import UTC, date, datetime
from importlib import import_module

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from library.models import Document, Label, LabelSource
from library.services.base.errors import LibraryError
from library.services.documents import bin, document_counts, labels
from library.services.reports import counting, tables
from library.services.reports.periods import period_of
from library.services.review import review_labels
from tests.bulk_editing import applied, on_topics, undone
from tests.placing import confirm, guess, three_schemes, topic
from tests.samples import add

pytestmark = pytest.mark.django_db
MARCH = (date(2024, 3, 1), date(2024, 3, 31))


def on(day, hour=12):
    """What has happened since the last call happened then."""
    for model in (Document, Label):
        recent = model.objects.filter(created_at__year__gt=2024)
        recent.update(created_at=datetime(2024, *day, hour, tzinfo=UTC))


def figures(*days, by=None, scheme_id=1):
    return tables.as_json(counting.report(period_of(*days, by), scheme_id))


def counted(row):
    return {name: value for name, value in row.items() if value and name not in ("from", "to")}


@pytest.fixture
def spring():
    three_schemes()
    ayse, binh = User.objects.create_user("ayse"), User.objects.create_user("=binh")
    waiting = add(text="It came in February.", language="tr")
    on((2, 29))
    imported, sure, right, wrong, regretted, edited, taken_back, binned = (
        add(text=f"Text {n}.", language="en") for n in range(8)
    )
    confirm(imported, "Art"), confirm(binned, "Art"), guess(sure, "Skies", archived=True)
    for document in (sure, right, wrong, regretted):
        guess(document, "Art", archived=True, drawn=document in (right, wrong))
    labels.confirm(waiting, [topic("Law").pk], ayse)
    on((3, 1))
    applied(on_topics("add", "Law"), edited, imported, user=binh)
    undone(applied(on_topics("add", "Law"), taken_back, user=binh), binh)
    guess(sure, "Art", archived=True)  # filed again
    on((3, 31))
    for document, name in [(right, "Art"), (wrong, "Law")]:
        review_labels.give(Document.objects.get(pk=document.pk), 1, [topic(name).pk], ayse)
    regretted.refresh_from_db()
    earlier = review_labels.give(regretted, 1, [topic("Law").pk], ayse)
    review_labels.take_back([(regretted, [earlier])], ayse)
    labels.confirm(wrong, [topic("Law").pk], binh, source=LabelSource.REVIEW)
    bin.trash(Document.objects.filter(pk=binned.pk))
    on((4, 1))


def test_each_document_counts_once_for_whoever_filed_it(spring):
    march = figures(*MARCH)
    assert counted(march["total"]) == {
        **{"received": 7, "now_archived": 6, "now_review": 1},
        **{"filed_by_model": 4, "filed_by_review": 1, "filed_by_bulk": 1, "filed_by_import": 1},
        **{"reviewed_later": 2, "reviews_saved": 2, "checked": 2, "right": 1, "precision": 0.5},
    }
    assert (len(march["steps"]), counted(march["steps"][-1])) == (31, {"filed_by_bulk": 1})
    assert list(map(counted, march["people"])) == [
        {"account": "ayse", "filed_by_review": 1, "reviewed_later": 2},
        {"filed_by_import": 1},
        {"account": "=binh", "filed_by_bulk": 1},
    ]
    assert march["languages"] == [{"language": "en", "received": 7}]
    [measured] = march["precision"]
    assert (measured["language"], measured["checked"], measured["low"] < 0.5 < measured["high"]) == ("en", 2, True)
    assert counted(figures(date(2024, 4, 1), date(2024, 4, 30))["total"]) == {}
    in_dewey = figures(*MARCH, scheme_id=topic("Skies").scheme_id)["total"]
    assert (in_dewey["filed_by_model"], in_dewey["reviews_saved"], in_dewey["filed_by_import"]) == (1, 1, 0)


def test_removing_last_topics_and_undoing_it_leaves_every_period_as_it_was(spring):
    march = figures(*MARCH)
    removal = applied(on_topics("remove", "Art"))
    assert figures(*MARCH)["total"]["filed_by_model"] == 1
    undone(removal)
    assert (figures(*MARCH), counted(figures()["total"])) == (march, {})


def test_names_stay_text_in_a_spreadsheet(spring):
    written = b"".join(tables.as_csv(counting.report(period_of(*MARCH)), "people")).decode("utf-8-sig")
    assert [row["account"] for row in csv.DictReader(written.splitlines())] == ["ayse", "", "'=binh"]


def test_an_upgrade_marks_the_same_filings_as_the_trigger(spring):
    marked = set(Label.objects.filter(is_filing=True))
    Label.objects.update(is_filing=True)
    with connection.cursor() as cursor:
        cursor.execute(import_module("library.migrations.0026_bulk_edits").MARK_FILINGS)
    assert set(Label.objects.filter(is_filing=True)) == marked


def test_the_report_is_the_same_after_a_fold_and_when_an_upgrade_has_counted_all(spring):
    march, upgrade = figures(*MARCH), import_module("library.migrations.0036_counts_by_time")
    document_counts.fold()
    assert figures(*MARCH) == march
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM library_arrivalcount; DELETE FROM library_filingcount")
        for statement in upgrade.COUNT_ALL:
            cursor.execute(statement)
    assert figures(*MARCH) == march


def test_days_are_the_librarys_own():
    add()
    on((2, 29), hour=22)
    with timezone.override("Europe/Istanbul"):
        assert figures(*MARCH)["steps"][0]["received"] == 1
    assert figures(*MARCH)["total"]["received"] == 0


@pytest.mark.parametrize(
    ("by", "last", "steps"),
    [
        ("week", date(2024, 2, 5), [("2024-01-31", "2024-02-04"), ("2024-02-05", "2024-02-05")]),
        ("month", date(2024, 3, 2), [("2024-01-31",) * 2, ("2024-02-01", "2024-02-29"), ("2024-03-01", "2024-03-02")]),
        ("year", date(2025, 1, 1), [("2024-01-31", "2024-12-31"), ("2025-01-01", "2025-01-01")]),
    ],
)
def test_steps_follow_the_calendar_within_the_period(by, last, steps):
    assert [(str(row["from"]), str(row["to"])) for row in figures(date(2024, 1, 31), last, by=by)["steps"]] == steps


@pytest.mark.parametrize(
    ("asked", "cause"),
    [(MARCH[::-1], "ends before"), ((date(24, 1, 1),), "four digits"), ((date(1990, 1, 1), None, "day"), "at most")],
)
def test_a_period_that_cannot_be_meant_is_refused(asked, cause):
    with pytest.raises(LibraryError, match=cause):
        period_of(*asked)
