"""Three small schemes without models, in which a test says itself what a model would have decided."""

from library.models import CheckRound, Document, LabelSource, SpotCheck, Topic, TrainedModel
from library.models.placements import PLACED_FIELDS
from library.services.documents import labels, placements
from library.services.topics.schemes import create_scheme, scheme_named
from library.services.topics.topic_editing import save_topic
from tests.further_scheme import placement, standing

TOPICS = {"main": ["Art", "Law"], "dewey": ["Skies", "Farms"], "type": ["Thesis", "Report"]}
SCHEME_OF = {name: slug for slug, names in TOPICS.items() for name in names}


def three_schemes():
    create_scheme("dewey", "Dewey"), create_scheme("type", "Type")
    for name, slug in SCHEME_OF.items():
        save_topic(Topic(name=name, scheme=scheme_named(slug)))


def topic(name):
    return Topic.objects.get(name=name)


def guess(document, name, *, archived=False, drawn=False, score=0.6):
    """In that topic's scheme, a model suggests it or archives the document under it."""
    chosen = topic(name)
    placed = placement(document, chosen.scheme_id)
    version = {"scheme": chosen.scheme, "language": "en", "version": 1}
    placed.model, _made = TrainedModel.objects.get_or_create(**version, documents=0, seconds=0)
    placed.suggested, placed.ranking, placed.confidence = [chosen.pk], [[chosen.pk, score]], score
    placed.filing, placed.reason = "review", "unsure"
    if archived or drawn:
        labels.set_label(placed, [chosen.pk], LabelSource.MODEL).save()
    placements.save([placed], PLACED_FIELDS)
    if drawn:
        drawn_in = CheckRound.objects.create(scheme=chosen.scheme, language="en", target=0.9)
        SpotCheck.objects.create(
            document=document, scheme=chosen.scheme, round=drawn_in, topics=[chosen.pk], confidence=score, lot=0
        )


def confirm(document, name, source=LabelSource.IMPORT):
    labels.confirm(document, [topic(name).pk], None, source=source, scheme_id=topic(name).scheme_id)


def standings(document):
    """In the main scheme, Dewey and Type."""
    return [standing(document, scheme_named(slug).pk) for slug in TOPICS]


def revision(document):
    return Document.objects.get(pk=document.pk).revision
