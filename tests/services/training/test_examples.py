import pytest

from classifier.training import sampling
from library.models import Document, LabelSource, TrainedModel
from library.services.documents import labels
from library.services.trained import model_files
from library.services.training.examples import confirmed_examples
from tests.samples import demo_records, file_everything, take, train

pytestmark = pytest.mark.django_db


def test_a_large_library_learns_from_a_sample_with_its_corrections_and_says_so(monkeypatch, admin_client):
    take(*demo_records())
    file_everything()
    monkeypatch.setattr(sampling, "MOST", 40)
    left_out = Document.objects.exclude(pk__in=[example.key for example in confirmed_examples("en")])
    corrected = left_out.order_by("id").last()
    labels.confirm(corrected, corrected.topics, None, source=LabelSource.REVIEW)
    train()
    trained = TrainedModel.objects.get()
    assert corrected.pk in model_files.read(trained).learned_keys
    assert (trained.documents, trained.details["chosen_from"]) == (40, len(demo_records()))
    assert 20 <= trained.figures["documents"] < 40
    page = admin_client.get("/admin/evaluation/").text
    assert f"It learned from 40 of the {len(demo_records())} confirmed documents" in page
