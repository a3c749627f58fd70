"""The figures of a thesaurus and of a classification, on every face."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from django.core.management import call_command
from lxml import html

from classifier.evaluation.ranking import ranking_figures
from library.models import Document, Scheme, Topic, TrainedModel
from library.services.trained import doubtful_labels, model_files
from library.services.trained.coverage import curve
from library.services.training import retraining, training_jobs
from library.templatetags.classmark import percent
from tests.samples import file_everything, take
from tests.thesaurus import BRANCH_OF, BRANCHES, arrival, indexed_library, records, text_on, topic

pytestmark = pytest.mark.django_db
URL = "/admin/evaluation/"


def matrix_of(reply):
    """Each cell's link, by the names of its row and column."""
    [table] = html.fromstring(reply.content).xpath("//div[contains(@class, 'cm-matrix')]")
    columns = table.xpath(".//thead//th/@title")
    return {
        (row[0].get("title"), column): cell[0]
        for row in table.xpath(".//tbody/tr")
        for column, cell in zip(columns, row[1:], strict=True)
        if len(cell)
    }


def misfiled():
    """One topic a record. Two reports on rice are filed under Wheat, and one on sheep."""
    names = [(name, name) for name in BRANCH_OF for _ in range(5)] + [("Rice", "Wheat")] * 2 + [("Sheep", "Wheat")]
    return [
        {"text": text_on(about, seed=number), "language": "en", "topics": [f"{BRANCH_OF[name]} > {name}"]}
        for number, (about, name) in enumerate(names)
    ]


def test_subjects_are_measured_by_their_rankings_and_never_by_accuracy(admin_client, api, capsys):
    trained = indexed_library()
    held_out = model_files.load(trained).held_out
    expected = ranking_figures(held_out.counted(held_out.true), held_out.counted(held_out.ranked.tolist()))
    assert expected.ndcg_at_10 > 0.9
    assert expected.precision_at_5 == pytest.approx(0.4, abs=0.02)
    for point in curve(trained)[::20]:
        sure = held_out.chances >= point.confidence
        right = [
            key in true for true, own, row in zip(held_out.true, held_out.ranked, sure, strict=True) for key in own[row]
        ]
        assert point[:2] == pytest.approx((sure.any(axis=1).mean(), sum(right) / len(right)))
    for path in "models", "evaluations":
        shown = api.get(f"/api/v1/{path}/{trained.pk}/").json()
        assert (shown["ndcg_at_10"], shown["recall_at_5"]) == (expected.ndcg_at_10, expected.recall_at_5)

    call_command("compare", "--method", "linear", "--folds", "2")
    assert "nDCG@10" in capsys.readouterr().out
    result = TrainedModel.objects.latest("id").comparison_result
    compared = (f"/admin/comparisons/{result.comparison_id}/", f"/admin/comparisons/results/{result.pk}/")
    for url in "/admin/", URL, *compared:
        page = admin_client.get(url).text
        assert percent(result.evaluation["f1_at_5"] if url in compared else expected.f1_at_5) in page
        assert ("nDCG@10" in page, "Accuracy" in page) == (True, False)

    # As an earlier release stored them.
    TrainedModel.objects.update(figures={key: trained.figures[key] for key in ("documents", "accuracy", "micro_f1")})
    for url in "/admin/", URL:
        page = admin_client.get(url).text
        assert (percent(trained.figures["micro_f1"]) in page, "Accuracy" in page) == (True, False)


def test_the_matrix_folds_by_the_hierarchy_and_opens_each_branch(admin_client):
    trained = indexed_library(misfiled())
    documents = trained.figures["documents"]
    assert trained.figures["levels"] == [(documents - 1) / documents, (documents - 3) / documents]
    assert percent(trained.figures["levels"][0]) in admin_client.get("/admin/").text

    top = matrix_of(admin_client.get(URL))
    assert set(top) == {*((branch, branch) for branch in BRANCHES), ("Crops", "Animals")}
    assert sum(int(link.text) for link in top.values()) == documents
    crops = matrix_of(admin_client.get(URL, {"under": topic("Crops").pk}))
    wrong = {cell: link.text for cell, link in crops.items() if len(set(cell)) > 1}
    assert wrong == {("Wheat", "Rice"): "2", ("Wheat", "Elsewhere"): "1"}
    assert ("Wheat", "Sheep") in matrix_of(admin_client.get(URL, {"flat": 1}))
    for link in *top.values(), crops["Wheat", "Elsewhere"]:
        assert admin_client.get(link.get("href")).context["page_obj"].paginator.count == int(link.text)

    download = admin_client.get(f"{URL}{trained.pk}/files/confusion.csv", {"under": topic("Crops").pk})
    head, *rows = csv.reader(io.StringIO(b"".join(download.streaming_content).decode("utf-8-sig")))
    assert (head[-1], [row[0] for row in rows if row[-1] == "1"]) == ("Elsewhere", ["Wheat"])

    # From a folded cell, a document moves to what the model said, not to its branch.
    address = top["Crops", "Animals"].get("href")
    [form] = html.fromstring(admin_client.get(address).content).xpath("//ol[@id='cell']//form")
    admin_client.post(address, {**form.fields, "action": "move"})
    assert Document.objects.get(pk=form.fields["document"]).topics == [topic("Sheep").pk]


def test_evaluate_gives_what_suits_the_labels(tmp_path, capsys):
    def run(given, *options):
        (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, given)))
        call_command("evaluate", tmp_path / "a.jsonl", "--folds", "5", *options)
        return capsys.readouterr().out

    report = run(records())
    assert ("F1@5" in report, "Accuracy" in report) == (True, False)
    assert json.loads(run(misfiled(), "--json"))["levels"] == [162 / 163, 160 / 163]
    numbers = {
        name: f"6{list(BRANCHES).index(branch)}{BRANCHES[branch].split().index(name)}"
        for name, branch in BRANCH_OF.items()
    }
    classed = [{**own, "topics": [numbers[own["topics"][0].split()[-1]]]} for own in misfiled()]
    assert "from the top: 100.00%, 99.39%, 98.16%" in run(classed)


def test_evaluate_judges_each_assigned_subject_by_itself(tmp_path, capsys):
    test = [{**record, "topics": [record["topics"][0], "Another"]} for record in records(20)]
    for name, given in ("train", records()), ("test", test):
        (tmp_path / f"{name}.json").write_text(json.dumps(given))
    call_command("evaluate", train=tmp_path / "train.json", test=tmp_path / "test.json", target=0.9, json=True)
    archived = json.loads(capsys.readouterr().out)["archived"]
    assert (archived["share"], archived["precision"]) == (1, pytest.approx(0.5, abs=0.1))


def test_a_successor_that_ranks_subjects_clearly_worse_loses_though_its_accuracy_is_the_same():
    trained = indexed_library()
    model, examples = model_files.read(trained), training_jobs.confirmed_examples("en")
    assert not retraining.contest(trained, model, examples).lost
    worse = replace(model, held_out=replace(model.held_out, ranked=model.held_out.ranked[:, ::-1]))
    outcome = retraining.contest(trained, worse, examples)
    assert (outcome.lost, outcome.measure, outcome.score_before) == (
        True,
        "ndcg_at_10",
        pytest.approx(trained.figures["ndcg_at_10"]),
    )
    unranked = replace(
        model, held_out=replace(model.held_out, ranked=None, predicted=[own[:1] for own in model.held_out.true])
    )
    outcome = retraining.contest(trained, unranked, examples)
    assert (outcome.measure, outcome.score) == ("f1", pytest.approx(2 / 3))

    Scheme.objects.update(chosen_kind="classes")
    assert not retraining.contest(TrainedModel.objects.get(), worse, examples).lost


def test_what_is_suggested_far_too_often_is_listed_until_it_is_barred(admin_client):
    def listed():
        return [
            (entry.topic.name, entry.suggested, entry.right)
            for entry, _name in admin_client.get(URL).context["overused"]
        ]

    trained = indexed_library()
    assert listed() == []
    for score in trained.evaluation["topics"]:
        if score["topic"] == topic("Credit").pk:
            score.update(suggested=80, precision=0.05)
    trained.save()
    for name in BRANCHES["Animals"].split()[:6]:
        arrival("Dams", name)
    assert listed() == [("Dams", 6, None), ("Credit", 80, 4)]

    address = f"/admin/topics/{topic('Dams').pk}/bar/"
    assert "Suggest it again" in admin_client.post(address, {"barred": "yes", "next": URL}, follow=True).text
    assert listed() == [("Credit", 80, 4)]
    admin_client.post(address, {"barred": "no"})
    assert len(listed()) == 2


def test_a_concept_stands_out_among_many_though_few_documents_get_it(admin_client):
    indexed_library()
    rare = [Topic.objects.create(name=f"Rare {number}", key=f"rare {number}").pk for number in range(200)]
    methods = Topic.objects.create(name="Methods", key="methods").pk
    take(*({"title": f"Arrival {number}", "language": "en"} for number in range(200)))
    file_everything()
    for place, document in enumerate(Document.objects.filter(filing="review")):
        Document.objects.filter(pk=document.pk).update(suggested=[rare[place], *[methods] * (place < 15)])
    assert [(entry.topic.name, entry.suggested) for entry, _name in admin_client.get(URL).context["overused"]] == [
        ("Methods", 15)
    ]


def test_a_class_that_stands_for_those_below_it_is_neither_overused_nor_a_reason_for_doubt(admin_client):
    trained, crops, waters = indexed_library(misfiled()), topic("Crops").pk, topic("Waters").pk
    trained.evaluation["topics"] += [
        {"topic": key, "suggested": suggested, "support": 0, "precision": 0, "recall": 0, "f1": 0}
        for key, suggested in [(crops, 43), (waters, 150)]
    ]
    trained.save()
    assert [entry.topic.name for entry, _name in admin_client.get(URL).context["overused"]] == ["Waters"]

    held_out = model_files.load(trained).held_out
    for answer, listed in (crops, 0), (waters, 3):
        predicted = [(answer,) if true == (topic("Wheat").pk,) else true for true in held_out.true]
        misfiled_ones = np.isin(held_out.keys, np.sort(held_out.keys)[-3:])
        doubtful_labels.renew("en", replace(held_out, predicted=predicted, disagreement=misfiled_ones * 1.0))
        assert doubtful_labels.still_open().count() == listed
