from collections import Counter

import pytest
from django.db.models import F

from library.machine.broker import Queue
from library.models import Document, Job, Preferences, TrainedModel
from library.services import demo
from library.services.base import jobs
from library.services.base.errors import LibraryError
from library.services.demo import LANGUAGES, load_demo
from library.services.documents.scheme_kind import kind_of
from library.services.promise import model_versions
from library.services.review.review_queue import all_queues
from library.services.topics.schemes import all_schemes, main_scheme
from library.services.topics.topic_tree import current_tree
from tests.samples import add, file_everything

pytestmark = pytest.mark.django_db


def test_the_demo_shows_a_thesaurus_dewey_and_the_public_catalogue(client):
    assert "target precision is 70% for Subjects, 70% for Dewey" in load_demo()
    while jobs.run_next_job(Queue.TRAINING):
        pass
    file_everything()
    schemes = all_schemes()
    assert [(kind_of(scheme), current_tree(scheme.pk).live_count()) for scheme in schemes] == [
        ("subjects", 67),
        ("classes", 37),
    ]
    for scheme in schemes:
        filed = Counter(Document.objects.in_scheme(scheme.pk).values_list("language", F("its_filing")))
        assert [filed[language, "confirmed"] for language in LANGUAGES] == [80, 80, 80]
        assert min(filed["en", "automatic"], filed["en", "review"]) > 0
        assert all_queues(scheme.pk)["refine"].count()

    found = client.get("/catalogue/?q=migraine").text
    assert ("Under embargo" in found, "monthly injection" in found) == (True, False)
    assert "An unopened" not in client.get("/catalogue/?q=scribe").text  # it is for readers only

    model_versions.set_target(0.95)
    assert "target precision is 95% for Subjects" in load_demo()
    assert (Document.objects.count(), TrainedModel.objects.count(), Job.objects.count()) == (276, 6, 6)


@pytest.mark.parametrize(("module", "step"), [(demo, "admit"), (demo.filing_batches, "file_next_batch")])
def test_an_interrupted_load_is_finished_by_the_next(monkeypatch, module, step):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(module, step, interrupt)
        with pytest.raises(KeyboardInterrupt):
            load_demo()
    load_demo()
    load_demo()
    assert (Document.objects.count(), Job.objects.filter(kind="train").count()) == (276, 6)


def test_the_demo_never_mixes_into_a_real_library():
    add(title="Ours")
    with pytest.raises(LibraryError, match="of its own"):
        load_demo()
    preferences = Preferences.current()
    assert (Document.objects.count(), preferences.demo, main_scheme().target_precision) == (1, False, 0.98)
