import pytest
from django.urls import reverse

from library.admin.trained.learning import learning_of
from library.machine.broker import Queue
from library.models import Comparison
from library.services.base import jobs
from library.services.promise import model_versions
from library.services.training import comparisons
from tests.samples import demo_records, file_everything, take

pytestmark = pytest.mark.django_db
FORM = {"language": "en", "preprocessings": ["clean"], "architecture": "dbow", "folds": 2}


@pytest.fixture
def labelled():
    take(*demo_records("en"))
    file_everything()


def test_a_library_without_labels_is_told_what_to_do(admin_client):
    assert "nothing to learn from yet" in admin_client.get(reverse("admin:comparisons")).text


def test_a_librarian_compares_methods_and_makes_one_active(admin_client, labelled):
    url = admin_client.post(reverse("admin:comparisons"), FORM | {"methods": ["linear", "welm"]}).url
    assert "data-refresh" in admin_client.get(url).text

    jobs.run_next_job(Queue.TRAINING)
    welm, shown = Comparison.objects.get().results.last(), admin_client.get(url).text
    assert "data-refresh" not in shown
    assert f"{welm.evaluation['accuracy']:.1%}" in shown
    assert f"{welm.details['feature_weights']['tf-idf']:.2f}" in shown
    assert "Astronomy" in admin_client.get(reverse("admin:comparison_result", args=[welm.pk])).text

    admin_client.post(reverse("admin:comparison_activate", args=[welm.pk]))
    assert model_versions.active_model("en") == welm.model


def test_the_doc2vec_choices_reach_the_doc2vec_methods_only(admin_client, labelled):
    admin_client.post(reverse("admin:comparisons"), FORM | {"methods": ["elm", "doc2vec-nb"]})
    options = [result.options for result in Comparison.objects.get().results.all()]
    assert options == [{"architecture": "dbow", "preprocessing": "clean"}, {}]


def test_a_comparison_is_cancelled_from_its_page(admin_client, labelled):
    comparison = comparisons.start()
    reply = admin_client.post(reverse("admin:comparison_cancel", args=[comparison.pk]), follow=True)
    assert "Cancelled" in reply.text
    assert "Not run" in reply.text


def test_the_queries_do_not_grow_with_the_results(labelled, queries_of):
    counts = []
    for methods in (["linear"], ["linear", "elm", "welm"]):
        comparison = comparisons.start("en", methods, folds=2, here=True)
        jobs.run(comparison.job)
        counts.append(queries_of(reverse("admin:comparison", args=[comparison.pk])))
    assert counts[0] == counts[1]


def test_learning_curves_span_the_plot_also_without_validation():
    accuracy, loss = learning_of({"curves": {"accuracy": [0, 0.5, 1], "loss": [2, 1, 0.5]}})["charts"]
    assert (accuracy.training, accuracy.validation) == ("36.0,148.0 174.0,78.0 312.0,8.0", "")
    assert loss.training == "36.0,8.0 174.0,78.0 312.0,113.0"
    assert learning_of({"curves": {"accuracy": [1], "loss": [1]}})["charts"][0].training == "36.0,8.0 312.0,8.0"
