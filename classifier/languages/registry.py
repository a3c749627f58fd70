"""Which analyser serves which language."""

from functools import lru_cache

from classifier.languages.base import Analyser
from classifier.languages.english import English
from classifier.languages.turkish import Turkish
from classifier.languages.vietnamese import Vietnamese

ANALYSERS: dict[str, type[Analyser]] = {"en": English, "tr": Turkish, "vi": Vietnamese}


@lru_cache(maxsize=256)
def analyser_for(code: str) -> Analyser:
    return ANALYSERS.get(code, Analyser)(code)
