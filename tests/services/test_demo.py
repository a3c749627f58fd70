from collections import Counter

import pytest

from library.machine.broker import Queue
from library.models import Document, Job, Preferences, TrainedModel
from library.services import demo
from library.services.base import jobs
from library.services.base.errors import LibraryError
from library.services.demo import load_demo
from library.services.promise import model_versions
from library.services.topics.schemes import main_scheme
from library.services.topics.topic_tree import current_tree
from tests.samples import add, file_everything

pytestmark = pytest.mark.django_db


def test_the_demo_shows_archiving_and_review_in_each_language():
    assert "target precision is 90%" in load_demo()
    while jobs.run_next_job(Queue.TRAINING):
        pass
    file_everything()
    filed = Counter(Document.objects.values_list("language", "filing"))
    for language in ("en", "tr", "vi"):
        assert filed[language, "confirmed"] == 80
        assert filed[language, "automatic"] >= 6
        assert filed[language, "review"] >= 2
    assert len(current_tree().topics) == 5

    model_versions.set_target(0.95)
    assert "target precision is 95%" in load_demo()
    assert (Document.objects.count(), TrainedModel.objects.count(), Job.objects.count()) == (276, 3, 3)


@pytest.mark.parametrize(
    ("module", "step"), [(demo.model_versions, "set_target"), (demo.filing_batches, "file_next_batch")]
)
def test_an_interrupted_load_is_finished_by_the_next(monkeypatch, module, step):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(module, step, interrupt)
        with pytest.raises(KeyboardInterrupt):
            load_demo()
    load_demo()
    load_demo()
    assert (Document.objects.count(), Job.objects.filter(kind="train").count()) == (276, 3)


def test_the_demo_never_mixes_into_a_real_library():
    add(title="Ours")
    with pytest.raises(LibraryError, match="of its own"):
        load_demo()
    preferences = Preferences.current()
    assert (Document.objects.count(), preferences.demo, main_scheme().target_precision) == (1, False, 0.98)
