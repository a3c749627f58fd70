"""Models in the library's storage, and the ones that this process has loaded."""

import hashlib
import tempfile
import threading
import time
import uuid
from contextlib import suppress

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from classifier.examples import ClassifierError
from classifier.model.base import Model
from classifier.model.saved import load_model, save_model
from library.machine.storage import FileUnavailable
from library.models import TrainedModel
from library.services.base import locks

MOST_LOADED = 12  # enough for four schemes in three languages; beyond that, the one unused the longest is let go
# The file and the active model of each scheme and language and, under None, another that somebody is looking at.
_loaded: dict[tuple[int, str] | None, tuple[str, Model]] = {}
_used_at: dict[tuple[int, str] | None, float] = {}
_loading = threading.Lock()


def store(model: Model) -> tuple[str, str]:
    """Save a model durably, and return its file's name and SHA-256. Call it in the transaction that adds its row."""
    with tempfile.TemporaryFile(dir=settings.SCRATCH_DIR) as file:
        save_model(model, file)
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        file.seek(0)
        locks.share(locks.Lock.FILES)
        return default_storage.save(f"models/{model.language}-{uuid.uuid4().hex}.npz", File(file)), sha256


def load(trained: TrainedModel) -> Model:
    """Raises ClassifierError if the file is gone or damaged."""
    slot = (trained.scheme_id, trained.language) if trained.active else None
    _used_at[slot] = time.monotonic()
    if (cached := _loaded.get(slot)) and cached[0] == trained.file:
        return cached[1]
    with _loading:
        if not ((cached := _loaded.get(slot)) and cached[0] == trained.file):
            _loaded[slot] = cached = (trained.file, read(trained))
            if len(_loaded) > MOST_LOADED:
                del _loaded[min(_loaded, key=_used_at.__getitem__)]
        return cached[1]


def read(trained: TrainedModel) -> Model:
    """Load a model without keeping it in memory."""
    if trained.file:
        with suppress(FileNotFoundError, FileUnavailable), default_storage.open(trained.file) as file:
            return load_model(file)
    raise ClassifierError(f"The file of model {trained} is gone. Train a new one.")
