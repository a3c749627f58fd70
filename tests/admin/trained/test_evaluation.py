import csv
import io

import pytest
from lxml import etree, html

from classifier.evaluation.figures import evaluate
from library.machine.broker import Queue
from library.models import Document, Job, Topic, TrainedModel
from library.services.base import jobs
from library.services.documents import labels
from library.services.promise import model_versions
from library.services.trained import confusion, model_basis, model_files
from library.services.trained.coverage import curve
from tests.samples import topic_names, train, trained_library

URL = "/admin/evaluation/"


@pytest.fixture
def mislabelled(db):
    """A model that learned from one wrong label: the model, the document, its wrong topic and its right one."""
    trained_library()
    document = Document.objects.order_by("id")[1]
    [right], wrong = document.topics, Topic.objects.exclude(pk__in=document.topics).order_by("id")[0].pk
    labels.confirm(document, [wrong], None)
    return train(), document, wrong, right


def download(client, trained, name):
    return b"".join(client.get(f"{URL}{trained.pk}/files/{name}").streaming_content)


def table(client, trained, name):
    return list(csv.reader(io.StringIO(download(client, trained, name).decode("utf-8-sig"))))


def test_without_a_model_it_says_what_is_missing(admin_client):
    assert "There is no model yet" in admin_client.get(URL).text
    assert "nothing to learn from" in admin_client.post(f"{URL}train/", follow=True).text
    assert admin_client.get(URL, {"model": 7}).status_code == 404


def test_every_cell_opens_as_many_documents_as_it_counts(admin_client, mislabelled):
    links = html.fromstring(admin_client.get(URL).content).xpath("//div[contains(@class, 'cm-matrix')]//a")
    assert sum(int(link.text) for link in links) == 80
    for link in links:
        assert admin_client.get(link.get("href")).context["page_obj"].paginator.count == int(link.text)


@pytest.mark.parametrize(("action", "expected"), [("move", [1]), ("add", [0, 1]), ("keep", [0])])
def test_a_document_is_corrected_from_its_cell(admin_client, mislabelled, action, expected):
    trained, document, *topics = mislabelled
    url = f"{URL}{trained.pk}/cell/?true={topics[0]}&predicted={topics[1]}"
    assert document in [row[0] for row in admin_client.get(url).context["rows"]]
    form = {"document": document.pk, "revision": document.revision, "action": action}
    assert ("Corrected since" in admin_client.post(url, form, follow=True).text) == (action != "keep")
    assert "Somebody else changed" in admin_client.post(url, form, follow=True).text
    assert topic_names(document) == [Topic.objects.get(pk=topics[place]).name for place in expected]


def test_downloads_hold_the_figures_and_names_stay_text(admin_client, mislabelled):
    trained, _document, wrong, _right = mislabelled
    Topic.objects.filter(pk=wrong).update(name="=A1<b>&\x01", names={}, stamp=1)
    counts, shares = (table(admin_client, trained, name) for name in ("confusion.csv", "confusion.csv?shares"))
    assert counts[0][1] == counts[1][0] == table(admin_client, trained, "scores.csv")[1][0] == "'=A1<b>&\x01"
    assert sum(map(int, counts[1][1:])) == 21
    assert sum(map(float, shares[1][1:])) == pytest.approx(1, abs=0.001)
    assert table(admin_client, trained, "coverage.csv")[-1][:2] == ["1.0000", f"{trained.evaluation['accuracy']:.4f}"]
    assert "=A1<b>& " in etree.fromstring(download(admin_client, trained, "confusion.svg")).itertext()
    assert etree.fromstring(download(admin_client, trained, "coverage.svg")).find("{*}polyline").get("points")
    assert "=A1<b>" not in admin_client.get(URL).text


def test_each_point_of_the_curve_is_the_precision_at_its_threshold(mislabelled):
    held_out = model_files.load(mislabelled[0]).held_out
    assert len(curve(mislabelled[0])) > 10
    for point in curve(mislabelled[0]):
        filed = held_out.confidence >= point.confidence
        assert (point.coverage, point.precision) == pytest.approx((filed.mean(), held_out.right[filed].mean()))


def test_models_are_trained_rolled_back_released_and_activated(admin_client, mislabelled):
    def active():
        return TrainedModel.objects.values_list("version", "held").get(active=True)

    assert "Release" in admin_client.post(f"{URL}roll-back/", {"language": "en"}, follow=True).text
    assert active() == (1, True)
    admin_client.post(f"{URL}{TrainedModel.objects.get(version=1).pk}/release/")
    assert active() == (1, False)
    admin_client.post(f"{URL}{mislabelled[0].pk}/activate/")
    assert active() == (2, False)
    assert "data-refresh" in admin_client.post(f"{URL}train/", {"language": "en", "method": "elm"}, follow=True).text
    assert Job.objects.get(status="pending").arguments["method"] == "elm"


def test_a_thousand_topics_show_those_with_mistakes_in_as_few_queries(admin_client, queries_of, mislabelled):
    trained, few = mislabelled[0], queries_of(URL)
    keys = [topic.pk for topic in Topic.objects.bulk_create(Topic(name=f"T{n}", key=f"t{n}") for n in range(1000))]
    true = [(key,) for key in keys]
    trained.evaluation = evaluate(true, [*true[:-1], true[-2]]).as_json()
    trained.save()
    reply = admin_client.get(URL)
    assert len(reply.context["confusion"].shown) == confusion.MOST_TOPICS
    assert "T999 taken for T998" in reply.text
    assert queries_of(URL) == few


def test_the_page_stands_without_the_file_of_the_model(admin_client, mislabelled):
    TrainedModel.objects.filter(active=True).update(file="models/gone.npz")
    assert "is gone" in admin_client.get(URL).text


def test_the_csv_files_are_whole_with_over_a_thousand_topics(admin_client, api, monkeypatch):
    topics = [topic.pk for topic in Topic.objects.bulk_create(Topic(name=f"T{n}", key=f"t{n}") for n in range(1100))]
    model = model_files.read(trained_library())
    true = [(key,) for key in topics]
    evaluation = evaluate(true, [*true[:-1], true[0]])
    monkeypatch.setattr(type(model.held_out), "evaluation", lambda _self: evaluation)
    trained = model_versions.add_version(model, documents=1100, seconds=1, basis=model_basis.present("en"))
    assert "T1099 taken for T0" in admin_client.get(URL, {"model": trained.pk}).text
    assert "cells" not in api.get(f"/api/v1/evaluations/{trained.pk}/").json()

    for stored in trained.evaluation, evaluation.as_json():  # the second is as format 2 kept it
        TrainedModel.objects.filter(pk=trained.pk).update(evaluation=stored)
        head, *rows = table(admin_client, trained, "confusion.csv")
        assert (len(head), len(rows), sum(int(count) for row in rows for count in row[1:])) == (1101, 1100, 1100)
        assert next(row for row in rows if row[0] == "T1099")[head.index("T0")] == "1"
        assert len(table(admin_client, trained, "scores.csv")) == 1101


def test_a_very_large_matrix_is_a_list_of_its_cells(admin_client, mislabelled, monkeypatch):
    trained, names = mislabelled[0], {"confusion.csv": "documents", "confusion.csv?shares": "share"}
    squares = {name: table(admin_client, trained, name) for name in names}
    monkeypatch.setattr("library.services.trained.confusion.MOST_IN_SQUARE", 1)
    for name, (head, *rows) in squares.items():
        cells = [[row[0], *cell] for row in rows for cell in zip(head[1:], row[1:], strict=True) if cell[1] != "0"]
        columns, *listed = table(admin_client, trained, name)
        assert (columns, sorted(listed)) == (["topic", "taken for", names[name]], sorted(cells))


def test_every_link_to_a_pruned_version_leads_to_the_present_one(admin_client, mislabelled):
    trained, _document, wrong, right = mislabelled
    TrainedModel.objects.filter(version=1).update(file="", evaluation={})
    old = TrainedModel.objects.get(version=1).pk
    for link in f"?model={old}", f"{old}/files/scores.csv", f"{old}/cell/?true={wrong}&predicted={right}":
        reply = admin_client.get(URL + link, follow=True)
        assert ("Version 1 is no longer kept" in reply.text, reply.context["trained"]) == (True, trained)


def test_a_form_that_is_sent_twice_trains_edits_or_rolls_back_once(admin_client, mislabelled):
    def twice(address, **form):
        for _ in range(2):
            reply = admin_client.post(address, {"visit": "one", **form}, follow=True)
            assert not html.fromstring(reply.content).xpath("//*[@role='alert']")
            assert "Somebody else" not in reply.text
            jobs.run_next_job(Queue.TRAINING)

    twice(f"{URL}train/", language="en")
    assert TrainedModel.objects.count() == 3
    twice(f"{URL}roll-back/", language="en")
    assert TrainedModel.objects.get(active=True).version == 2
    document = mislabelled[1]
    twice(f"/admin/documents/{document.pk}/edit/", revision=document.revision, title="New", **{"initial-title": "Old"})
    assert (Document.objects.get(pk=document.pk).title, document.versions.count()) == ("New", 1)
