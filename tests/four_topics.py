"""The demo's texts under their four broad topics: a library with one small scheme, in three languages."""

from library.formats.vocabularies import Concept, Vocabulary
from library.models import Scheme
from library.services.promise import preferences
from library.services.topics.vocabularies import apply_vocabulary
from library.services.training import training_jobs
from tests.samples import demo_records, file_everything, take

LANGUAGES = ("en", "tr", "vi")


def _topic(*names, notation="", broader=()):
    uris = [f"urn:classmark:demo:{name.lower()}" for name in (names[0], *broader)]
    return Concept(uris[0], dict(zip(LANGUAGES, names, strict=True)), notation=notation, broader=uris[1:])


def topics():
    return [
        _topic("Science", "Bilim", "Khoa học"),
        _topic("Astronomy", "Gökbilim", "Thiên văn học", notation="520", broader=["Science"]),
        _topic("Medicine", "Tıp", "Y học", notation="610", broader=["Science"]),
        _topic("Agriculture", "Tarım", "Nông nghiệp", notation="630"),
        _topic("History", "Tarih", "Lịch sử", notation="900"),
    ]


def load():
    """Into a running library, whose workers then train the models and file the arrivals."""
    apply_vocabulary(Vocabulary(topics()))
    Scheme.objects.update(controlled=False)
    # A retraining would change suggestions under a test's hands, and a spot check would hide them.
    preferences.change(target_precision=0.9, retrain_automatically=False, spot_check_share=0)
    records = [one for code in LANGUAGES for labelled in (True, False) for one in demo_records(code, labelled=labelled)]
    take(*sorted(records, key=lambda record: record["date"]))
    file_everything()
    training_jobs.request_training()
