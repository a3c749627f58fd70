"""A further scheme, `dewey`, whose classes follow the demo's topics."""

from library.models import Document, LabelSource, Topic
from library.services.documents import labels, placements
from library.services.promise import preferences
from library.services.topics.schemes import create_scheme
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from tests.samples import demo_records, file_everything, take, train

CLASSES = {
    "Astronomy": ("520", "Skies"),
    "Agriculture": ("630", "Farms"),
    "Medicine": ("610", "Cures"),
    "History": ("900", "Ages"),
}
SKY = " ".join([item["text"] for item in demo_records() if item["topics"] == ["Astronomy"]][:5])


def labelled_scheme(*, in_main=True, target=0.8):
    """The English demo records, with their classes and, if wanted, their topics in the main scheme too."""
    preferences.change(target_precision=target, spot_check_share=0)
    scheme, records = create_scheme("dewey", "Dewey"), demo_records()
    classes = {
        topic: save_topic(Topic(scheme=scheme, name=name, notation=number, uri=f"urn:example:{number}")).pk
        for topic, (number, name) in CLASSES.items()
    }
    admissions = take(*[item if in_main else {**item, "topics": []} for item in records])
    given = {own.document_id: [classes[item["topics"][0]]] for own, item in zip(admissions, records, strict=True)}
    labels.confirm_many(given, None, source=LabelSource.IMPORT, scheme_id=scheme.pk)
    file_everything()
    return scheme


def trained_scheme(*, in_main=True, target=0.8):
    scheme = labelled_scheme(in_main=in_main, target=target)
    if in_main:
        train()
    train(scheme_id=scheme.pk)
    return scheme


def placement(document, scheme_id):
    return placements.in_scheme([Document.objects.get(pk=document.pk)], scheme_id)[0]


def standing(document, scheme_id):
    """Its filing in one scheme, with the names of its topics or the reason why it has none."""
    placed = placement(document, scheme_id)
    return placed.filing, current_tree(scheme_id).names(placed.topics) or placed.reason
