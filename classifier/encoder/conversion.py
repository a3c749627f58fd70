"""From a model's folder, as sentence-transformers saves it, to the one file that `Encoder` runs."""

from pathlib import Path
from typing import Any

import numpy as np
import orjson

from classifier.encoder import check_extra
from classifier.encoder.runtime import Encoder
from classifier.examples import ClassifierError

WEIGHTS = "model.safetensors"
FILES = ("config.json", "modules.json", "sentence_bert_config.json", "1_Pooling/config.json", "tokenizer.json", WEIGHTS)
_USUAL_TOKENS = 128
_LARGEST_WEIGHTS = 4 * 2**30  # bytes; a graph may take 2 GB


def convert(folder: Path) -> bytes:
    """Only numbers and settings are read from the folder, never code."""
    check_extra()
    from onnx.helper import set_model_props
    from safetensors import safe_open

    from classifier.encoder.graph import bert_graph

    check_folder(folder)
    try:
        config, settings = _settings(folder, "config.json"), _settings(folder, "sentence_bert_config.json")
        with safe_open(folder / WEIGHTS, "numpy") as weights:
            graph = bert_graph(config, lambda name: weights.get_tensor(name).astype(np.float32, copy=False))
        tokens = min(settings.get("max_seq_length") or _USUAL_TOKENS, config["max_position_embeddings"])
        set_model_props(graph, {"tokenizer": (folder / "tokenizer.json").read_text("utf-8"), "tokens": str(tokens)})
        converted: bytes = graph.SerializeToString()
        del graph
        encoder = Encoder(converted)
        fits = encoder.known_tokens <= config["vocab_size"] and np.isfinite(encoder.encode(["A trial."])).all()
    except Exception as error:  # the libraries that read these files raise plain Exceptions
        raise _damaged(folder, str(error)) from error
    if not fits:
        raise _damaged(folder, WEIGHTS)
    return converted


def check_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise ClassifierError(f"{folder} is not a folder. Name the folder that holds the model's {WEIGHTS}.")
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise ClassifierError(f"{folder} lacks {', '.join(missing)}. Copy the model's whole folder, and try again.")
    if (folder / WEIGHTS).stat().st_size > _LARGEST_WEIGHTS:
        raise ClassifierError(f"The model in {folder} is too large. Choose one whose weights take less than 4 GB.")
    try:
        config, pooling = _settings(folder, "config.json"), _settings(folder, "1_Pooling/config.json")
        steps = {module["type"].rpartition(".")[2] for module in _settings(folder, "modules.json")} - {"Normalize"}
        kind = config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute")
        modes = [value if key == "pooling_mode" else key for key, value in pooling.items() if "mode" in key and value]
    except (AttributeError, KeyError, OSError, TypeError, ValueError) as error:
        raise _damaged(folder, str(error)) from error
    takes_mean = modes in (["mean"], ["pooling_mode_mean_tokens"])
    if kind != ("bert", "gelu", "absolute") or steps != {"Transformer", "Pooling"} or not takes_mean:
        raise ClassifierError(
            f"Classmark cannot run the model in {folder}. It takes a BERT model with mean pooling, "
            "such as paraphrase-multilingual-MiniLM-L12-v2."
        )


def _settings(folder: Path, name: str) -> Any:
    return orjson.loads((folder / name).read_bytes())


def _damaged(folder: Path, cause: str) -> ClassifierError:
    return ClassifierError(f"The model in {folder} cannot be read ({cause}). Fetch or copy it again.")
