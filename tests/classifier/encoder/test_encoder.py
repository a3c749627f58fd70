import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from classifier.encoder import conversion, download
from classifier.encoder.runtime import Encoder, opening
from classifier.examples import ClassifierError, Text
from tests.encoders import POSITIONS, model_folder

MEANINGS = [["river", "nehir"], ["king", "kral"], ["music", "müzik"]]


@pytest.fixture
def model(tmp_path):
    return model_folder(tmp_path / "model", MEANINGS)


def test_words_that_mean_the_same_get_the_same_vector(model):
    vectors = Encoder(conversion.convert(model)).encode(["river river", "nehir nehir", "kral kral", ""])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1] * 4)
    assert vectors[0] @ vectors[1] == pytest.approx(1)
    assert vectors[0] @ vectors[2] < 0.8


def test_two_windows_of_a_long_text_are_read_and_no_more(model):
    window = POSITIONS - 2
    river, both, longer = Encoder(conversion.convert(model)).encode(
        ["river " * window, "river " * window + "king " * window, "river " * window + "king " * window + "music " * 500]
    )
    assert river @ both < 0.9
    assert np.array_equal(both, longer)


def test_the_opening_of_a_book_is_short_and_has_no_runs_of_spaces():
    assert opening(Text("A title", "\n\n  Some   words.")) == "A title Some words."
    assert len(opening(Text("", "word " * 1_000_000))) == 2000


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.safetensors", None, "lacks model.safetensors"),
        ("model.safetensors", "version https://git-lfs.github.com/spec/v1", "cannot be read"),
        ("tokenizer.json", "{}", "cannot be read"),
        ("config.json", "<html>", "cannot be read"),
        ("config.json", "[]", "cannot be read"),
        ("config.json", '{"model_type": "xlm-roberta", "hidden_act": "gelu"}', "takes a BERT model"),
        ("1_Pooling/config.json", '{"pooling_mode_cls_token": true}', "with mean pooling"),
        ("modules.json", '[{"type": "Transformer"}, {"type": "Pooling"}, {"type": "Dense"}]', "cannot run"),
    ],
)
def test_a_folder_that_is_not_whole_or_of_another_kind_is_refused_by_name(model, name, content, message):
    (model / name).write_text(content) if content else (model / name).unlink()
    with pytest.raises(ClassifierError, match=message) as refusal:
        conversion.convert(model)
    assert str(model) in str(refusal.value)


def test_a_tokenizer_of_another_model_is_refused(tmp_path):
    with pytest.raises(ClassifierError, match="cannot be read"):
        conversion.convert(model_folder(tmp_path, MEANINGS, vocab_size=4))


def test_telemetry_is_switched_off_before_the_runtime_is_imported():
    script = "import os, sys, classifier.encoder.runtime; print(os.getenv('ORT_DISABLE_TELEMETRY'), *sys.modules)"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    setting, *modules = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split()
    assert setting == "1"
    assert "onnxruntime" not in modules


def test_a_failed_download_names_the_other_way(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(ClassifierError, match=r"could not be downloaded.*install_encoder FOLDER"):
        download.download(tmp_path, lambda share, step: None)


def test_a_download_that_is_cancelled_is_no_failure(tmp_path, monkeypatch):
    def fetch(*_, tqdm_class, **__):
        tqdm_class(total=10).update(5)

    def cancel(share, step):
        raise InterruptedError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", fetch)
    with pytest.raises(InterruptedError):
        download.download(tmp_path, cancel)


@pytest.mark.slow
def test_the_usual_encoder_gives_the_vectors_of_sentence_transformers(folder):
    """The reference is that of sentence-transformers 6.3, in full precision, for model-written sentences."""
    shares = []
    try:
        download.download(folder, lambda share, step: shares.append(share))
    except ClassifierError as refusal:
        pytest.skip(str(refusal))
    assert shares == sorted(shares)
    reference = list(map(json.loads, Path(__file__).with_name("reference_vectors.jsonl").read_text().splitlines()))
    vectors = Encoder(conversion.convert(folder)).encode([row["text"] for row in reference], windows=1)
    assert (vectors * [row["vector"] for row in reference]).sum(axis=1).min() > 0.98
