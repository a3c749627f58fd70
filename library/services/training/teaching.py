"""Gathering and encoding what a teacher needs: see `classifier.training.teaching`."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.db.models import F, QuerySet

from classifier.encoder.runtime import Vectors, opening
from classifier.examples import Example, Progress
from classifier.training.teaching import Teaching
from library.machine.storage import store
from library.models import MAIN, Document
from library.services.base.errors import LibraryError
from library.services.trained import teachable, training_material
from library.services.trained.training_material import Material
from library.services.training.vectors import vectors_of

_SHUFFLED = F("id") * 2654435761 % 2**32  # Knuth's multiplicative hash


@dataclass(frozen=True)
class Gathered:
    teaching: Teaching | None = None
    facts: dict[str, Any] = field(default_factory=dict)  # for the model's page

    def note_in(self, details: dict[str, Any]) -> None:
        if self.facts:
            details["teaching"] = details.get("teaching", {"used": False}) | self.facts


def gather(material: Material, examples: Sequence[Example], progress: Progress, scheme_id: int = MAIN) -> Gathered:
    """Without a teaching where there is no encoder, no need of one, or no way to load it."""
    encoder, offer, language = material.encoder, material.teachable, material.language
    if not (encoder and offer):
        return Gathered()
    unlabelled = _sample(training_material.unlabelled_documents(language, scheme_id), teachable.MOST_PUPILS)
    pupils = training_material.texts_of(unlabelled.values_list("id", flat=True))
    if not pupils:
        return Gathered()
    confirmed = Document.objects.confirmed(scheme_id).exclude(language__in=[language, ""])
    labelled = list(_sample(confirmed, teachable.MOST_FOREIGN).values_list("id", "language", F("its_topics")))
    texts = training_material.texts_of([key for key, _code, _topics in labelled])
    known = offer.topics
    foreign = [(key, code, own) for key, code, topics in labelled if key in texts and (own := known & set(topics))]
    parts: list[list[tuple[int | None, str]]] = [
        [(example.key, opening(example.text)) for example in examples],
        [(key, opening(text)) for key, text in pupils.items()],
        [(key, opening(texts[key])) for key, _code, _topics in foreign],
    ]
    for words in offer.names.values():
        parts.append([(None, name) for name in words])
    try:
        vectors = vectors_of([text for part in parts for text in part], encoder, progress)
    except LibraryError:
        if len(material.topics) < 2:
            raise
        return Gathered(None, {"encoder_lost": True})
    of_own, of_pupils, of_foreign, *names = np.split(vectors, np.cumsum([len(part) for part in parts[:-1]]))
    teaching = Teaching(
        own={example.key: vector for example, vector in zip(examples, of_own, strict=True)},
        unlabelled=list(pupils.values()),
        unlabelled_vectors=of_pupils,
        foreign=of_foreign,
        foreign_topics=[sorted(topics) for _key, _code, topics in foreign],
        names=dict(zip(offer.names, names, strict=True)),
    )
    languages = Counter(code for _key, code, _topics in foreign)
    return Gathered(teaching, {"encoder": encoder.name, "languages": dict(languages)})


def encoding(material: Material, progress: Progress) -> Callable[[Sequence[str]], Vectors] | None:
    """For a large scheme's names and the library's words. An encoder whose file is lost is done without."""
    encoder = material.names_encoder
    if not (encoder and store.exists(encoder.file)):
        return None
    return lambda texts: vectors_of([(None, text) for text in texts], encoder, progress)


def _sample(documents: QuerySet[Document], most: int) -> QuerySet[Document]:
    """At random, yet mostly the same ones as the library grows, so that few have to be encoded anew."""
    return documents.order_by(_SHUFFLED)[:most]
