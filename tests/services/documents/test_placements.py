import pytest
from django.db.models import F

from library.models import MAIN, Document, LabelChange, LabelSource, Topic
from library.services.base.errors import LibraryError
from library.services.documents import labels, placements
from library.services.topics.schemes import create_scheme
from library.services.topics.topic_editing import save_topic
from tests.samples import add

pytestmark = pytest.mark.django_db


def test_a_label_in_one_scheme_leaves_the_others_alone():
    types, document, other = create_scheme("type"), add(topics=["Thesis"], language="en"), add(text="Another.")
    thesis, book = (save_topic(Topic(name=name, scheme=types)).pk for name in ("Thesis", "Book"))
    subject = document.topics
    for topic in (book, thesis):
        labels.confirm(document, [topic], None, scheme_id=types.pk)
    assert [(own.scheme_id, own.topics) for own in placements.of([document])[document.pk]] == [
        (MAIN, subject),
        (types.pk, [thesis]),
    ]
    for scheme_id, topics in ((MAIN, subject), (types.pk, [thesis])):
        assert list(Document.objects.confirmed(scheme_id).values_list("id", F("its_topics"))) == [(document.pk, topics)]
    assert list(Document.objects.in_scheme(types.pk).filter(its_filing="review")) == [other]
    assert LabelChange.objects.filter(scheme=types).exists()
    with pytest.raises(LibraryError, match="does not exist"):
        labels.confirm_many({document.pk: subject}, None, source=LabelSource.REVIEW, scheme_id=types.pk)
