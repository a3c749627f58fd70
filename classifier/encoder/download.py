"""Fetching the usual encoder from Hugging Face."""

import io
import os
from pathlib import Path

from classifier.encoder import check_extra
from classifier.encoder.conversion import FILES, WEIGHTS
from classifier.examples import ClassifierError, Progress

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # Apache 2.0; 50 languages
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"  # so that every library gets the weights that were measured


def download(folder: Path, progress: Progress) -> None:
    """Into a folder, with no account. It takes 480 MB."""
    check_extra()
    # Both are read on import. Xet would report progress from a thread of its own, where a job cannot be cancelled.
    os.environ.update(HF_HUB_DISABLE_XET="1", HF_HUB_DISABLE_TELEMETRY="1")
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    stops: list[BaseException] = []

    class Reporter(tqdm):
        def __init__(self, **settings: object) -> None:
            super().__init__(**settings, file=io.StringIO())
            self.fetched = self.n

        def update(self, size: float = 1) -> None:
            self.fetched += size
            try:
                progress(self.fetched / self.total if name == WEIGHTS and self.total else 0, "Downloading the encoder")
            except Exception as stop:
                stops.append(stop)
                raise

    try:
        for name in FILES:
            hf_hub_download(MODEL, name, revision=REVISION, local_dir=folder, token=False, tqdm_class=Reporter)
    except Exception as error:  # the client passes on those of its HTTP library, which are no OSErrors
        if stops:
            raise stops[0] from None
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".") or type(error).__name__
        raise ClassifierError(
            f"The encoder could not be downloaded from Hugging Face ({cause}). Try again, or fetch {MODEL} on another "
            "machine and run: classmark install_encoder FOLDER"
        ) from error
