"""Texts' vectors. Each text is encoded once, and its vector is kept."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from django.db import transaction

from classifier.encoder.runtime import Vectors
from classifier.examples import Progress
from library.models import Document, InstalledEncoder, TextVector
from library.services.trained import encoders

_BATCH = 32  # about a second's work, which is all that an interruption loses


def vectors_of(texts: Sequence[tuple[int | None, str]], installed: InstalledEncoder, progress: Progress) -> Vectors:
    """Each text comes with its document's id, if it has one, so that a purge removes its vector."""
    digests = [_digest(installed, text) for _document, text in texts]
    known = dict(TextVector.objects.filter(digest__in_array=digests).values_list("digest", "vector"))
    new = list({digest: text for digest, text in zip(digests, texts, strict=True) if digest not in known}.items())
    if new:
        encoder = encoders.load(installed)
    for first in range(0, len(new), _BATCH):
        progress(first / len(new), f"Encoding {len(new):,} texts")
        rows = [
            TextVector(digest=digest, document_id=document, vector=encoder.encode([text]).astype("<f2").tobytes())
            for digest, (document, text) in new[first : first + _BATCH]
        ]
        _keep(rows)
        known |= {row.digest: row.vector for row in rows}
    return np.array([np.frombuffer(known[digest], "<f2") for digest in digests], np.float32)


def _digest(installed: InstalledEncoder, text: str) -> int:
    return int.from_bytes(blake2b(f"{installed.sha256}{text}".encode(), digest_size=8).digest(), signed=True)


@transaction.atomic
def _keep(rows: list[TextVector]) -> None:
    """Not those of documents that are being changed or have gone: a vector must not outlive a purge."""
    documents = Document.objects.live().filter(pk__in=[row.document_id for row in rows])
    held = {None, *documents.select_for_update(no_key=True, skip_locked=True).values_list("id", flat=True)}
    TextVector.objects.bulk_create([row for row in rows if row.document_id in held], ignore_conflicts=True)
