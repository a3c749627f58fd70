"""The methods by name. Each is imported when first used, since some need heavy libraries."""

from importlib import import_module
from typing import TYPE_CHECKING

from classifier.examples import ClassifierError

if TYPE_CHECKING:
    from classifier.methods.base import Method

DEFAULT_METHOD = "linear"
MANY_TOPICS = 300  # with more, the default method ranks a few candidates instead of scoring every topic
METHODS = {
    "linear": "linear:Linear",
    "keywords": "keywords:Keywords",
    "doc2vec-cnn": "doc2vec:Doc2VecCNN",
    "doc2vec-svm": "doc2vec:Doc2VecSVM",
    "doc2vec-rf": "doc2vec:Doc2VecRF",
    "doc2vec-gnb": "doc2vec:Doc2VecGNB",
    "doc2vec-nb": "doc2vec:Doc2VecNB",
    "elm": "elm:ELM",
    "welm": "elm:WeightedELM",
}


def method_class(name: str) -> "type[Method]":
    if name not in METHODS:
        raise ClassifierError(f"There is no method “{name}”. The methods: {', '.join(METHODS)}.")
    module, _, attribute = METHODS[name].partition(":")
    return getattr(import_module(f"{__name__}.{module}"), attribute)
