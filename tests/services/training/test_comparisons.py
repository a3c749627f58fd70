import json
import sys
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from library.machine.broker import Queue
from library.models import Comparison, Document, Job, TrainedModel
from library.services.base import jobs
from library.services.base.errors import REFUSALS
from library.services.promise import model_versions
from library.services.trained import model_files
from library.services.training import comparisons
from tests.samples import add, demo_records, file_everything, take, train

pytestmark = pytest.mark.django_db


@pytest.fixture
def labelled():
    take(*demo_records("en"))
    file_everything()


def compare(methods=("linear", "keywords", "welm"), watcher=None, **more):
    comparison = comparisons.start("en", methods, folds=2, here=True, **more)
    jobs.run(comparison.job, watcher)
    return comparison, list(comparison.results.all())


def test_methods_are_tested_on_the_same_folds_with_duplicates_counted_once(labelled):
    take(demo_records("en")[0] | {"id": "copy"})
    file_everything()
    comparison, results = compare()
    assert (comparison.job.status, [str(result) for result in results]) == ("done", ["linear", "keywords", "welm"])
    assert len({tuple(model_files.read(result.model).held_out.keys) for result in results}) == 1
    assert [result.evaluation["documents"] for result in results] == [80] * 3
    assert set(results[2].details["feature_weights"]) == {"tf-idf", "tf", "thematic"}
    assert model_versions.active_model("en") is None


def test_preprocessings_and_options_go_to_the_methods_that_have_them(labelled):
    comparison = comparisons.start("", ["doc2vec-nb", "keywords"], ["clean", "lemma"], {"keywords": 10})
    assert [str(result) for result in comparison.results.all()] == [
        "keywords (keywords=10)",
        "doc2vec-nb (clean)",
        "doc2vec-nb (lemma)",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"language": "tr"}, "nothing to learn from"),
        ({"methods": ["magic"]}, "no method"),
        ({"preprocessings": ["boiled"]}, "must be one of"),
        ({"methods": ["elm"], "preprocessings": ["clean"]}, "None of the chosen methods has the option preprocessing"),
        ({"methods": ["doc2vec-cnn"]}, "Install the cnn extra"),
        ({"folds": 1}, "from 2 to 20 folds"),
    ],
)
def test_what_cannot_work_is_refused_before_it_is_queued(labelled, arguments, cause, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorflow", None)
    with pytest.raises(REFUSALS, match=cause):
        comparisons.start(**arguments)
    assert (Comparison.objects.count(), Job.objects.count()) == (0, 0)


def test_one_method_that_fails_leaves_the_others(labelled):
    comparison, (linear, doc2vec) = compare(["linear", "doc2vec-nb"], options={"min_count": 1000})
    assert (comparison.job.status, bool(linear.model), doc2vec.model) == ("done", True, None)
    assert "at least 1000 times" in doc2vec.error


def test_cancelling_keeps_the_results_so_far(labelled, monkeypatch):
    monkeypatch.setattr(jobs, "SECONDS_BETWEEN_REPORTS", 0)
    comparison, results = compare(watcher=lambda share, step: "keywords" in step and jobs.cancel(Job.objects.get()))
    assert comparison.job.status == "cancelled"
    assert [bool(result.model) for result in results] == [True, False, False]


@pytest.mark.parametrize("labels_change", [False, True])
def test_a_comparison_that_is_taken_up_again_goes_on_only_if_the_labels_are_the_same(labelled, labels_change):
    def die(share, step):
        if "keywords" in step:
            raise SystemExit

    with pytest.raises(SystemExit):
        compare(["linear", "keywords"], die)
    if labels_change:
        add(text="A comet with a long tail.", language="en", topics=["Astronomy"])
    Job.objects.update(lease_until=None)
    jobs.run_next_job(Queue.TRAINING)
    assert [r.evaluation["documents"] for r in Comparison.objects.get().results.all()] == [80 + labels_change] * 2
    assert TrainedModel.objects.count() == 2 + labels_change


def test_any_result_can_file_documents_and_is_not_held_like_a_rollback(labelled):
    _, results = compare(["linear", "keywords", "elm", "welm"])
    train("en")
    for result in results:
        active = comparisons.activate(result)
        assert (active.method, active.active, active.held) == (result.method, True, False)
        document = add(text=f"The telescope saw a planet orbit a distant star. {result.pk}", language="en")
        assert document.model == active
        assert document.suggested == Document.objects.get(external_id="demo-en-01").topics


def test_a_pruned_result_is_trained_again_when_chosen(labelled):
    _, (old,) = compare(["keywords"], options={"keywords": 10})
    for _ in range(3):
        compare(["linear"])
    model_versions.prune()
    old.refresh_from_db()
    assert (old.model.file, old.evaluation["documents"]) == ("", 80)
    call_command("compare", "--activate", str(old.pk), stdout=StringIO())
    assert model_versions.active_model("en").options["keywords"] == 10


def test_the_command_prints_a_table_or_json(labelled):
    call_command("compare", "--method", "elm", "--folds", "2", stdout=(table := StringIO()))
    call_command("compare", "--method", "elm", "--folds", "2", "--json", stdout=(output := StringIO()))
    [result] = json.loads(output.getvalue())["results"]
    assert f"elm     {result['scores']['accuracy']:.1%}" in table.getvalue()
    assert "Astronomy" in result["scores"]["confusion"]["labels"]


def test_the_command_fails_if_a_method_does(labelled):
    with pytest.raises(CommandError, match=r"doc2vec-nb.*too few"):
        call_command("compare", "--method", "linear", "doc2vec-nb", "--option", "min_count=999", stdout=StringIO())
