"""English."""

import re

from classifier.languages.base import Analyser

_STOP_WORDS = """
a about above across after again against all almost along already also although always am among an and
another any are aren around as at be because been before being below between both but by can cannot could
couldn did didn do does doesn doing don down during each either else even ever every few for from further
had hadn has hasn have haven having he her here hers herself him himself his how however i if in into is
isn it its itself just least less many may me might more most much must my myself neither no nor not now
of off often on once only onto or other others otherwise our ours ourselves out over own per perhaps quite
rather said same say says shall she should shouldn since so some still such than that the their theirs
them themselves then there therefore these they this those though through thus to too toward towards under
until up upon us very via was wasn we were weren what whatever when where whereas whether which while who
whom whose why will with within without would wouldn yet you your yours yourself
"""
_PLURAL = re.compile(r"(?<=..)(?:ies|(?<=ss|sh|ch|to)es|(?<=x)es|(?<![sui])s)$")


class English(Analyser):
    stop_words = frozenset(_STOP_WORDS.split())
    # Possessives and contractions lose their ending; O'Brien keeps both parts.
    word_pattern = re.compile(r"([^\W_]+)(?:'(?:s|t|d|m|re|ve|ll)\b)?")

    def singular(self, word: str) -> str:
        return _PLURAL.sub(lambda ending: "y" if ending[0] == "ies" else "", word) if word.endswith("s") else word
