"""A pretrained sentence encoder, which gives texts of like meaning like vectors, whatever their languages."""

from importlib.util import find_spec

from classifier.examples import ClassifierError

_EXTRA = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers")


def has_extra() -> bool:
    return all(find_spec(name) for name in _EXTRA)


def check_extra() -> None:
    if not has_extra():
        raise ClassifierError(
            "The encoder needs the extra “multilingual”. In Classmark's folder, run: pip install '.[multilingual]'"
        )
