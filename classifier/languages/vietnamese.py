"""Vietnamese. Its "words" here are syllables, which is what spaces separate."""

import re
import unicodedata

from classifier.languages.base import Analyser

_STOP_WORDS = """
à ạ ai ấy bị bởi các cái cả càng chỉ chiếc cho chứ chưa có cùng cũng của cứ do dù đã đang đây đấy để đến
đều đó được gì hay hãy hoặc hơn khi không kia là lại lên lúc mà mình mỗi một nào này nên nếu nhé nhiều như
nhưng những nữa ở phải qua ra rằng rất rồi sau sẽ sự tại theo thì tôi tới trên trong trước từ từng và vẫn
vào vậy về vì việc với vừa
"""
_TONES = "\u0300\u0301\u0303\u0309\u0323"
# Each of oa, oe and uy with a tone on its first vowel, and with it on the second.
_ON_SECOND = {
    unicodedata.normalize("NFC", first + tone + second): unicodedata.normalize("NFC", first + second + tone)
    for first, second in ("oa", "oe", "uy")
    for tone in _TONES
}
_ON_FIRST = {second: first for first, second in _ON_SECOND.items()}
_TONED_PAIR = re.compile("|".join([*_ON_SECOND, *_ON_FIRST]))


def _place_tone(match: re.Match[str]) -> str:
    """Both hoà and hòa are in use; choose hòa. Before a final letter (hoàn) or after q (quý) it moves on."""
    pair, text = match[0], match.string
    closed = text[match.end() : match.end() + 1].isalpha() or text[match.start() - 1 : match.start()] == "q"
    return (_ON_SECOND if closed else _ON_FIRST).get(pair, pair)


class Vietnamese(Analyser):
    stop_words = frozenset(_STOP_WORDS.split())
    word_pattern = re.compile(r"[^\W_]+")
    by_syllables = True

    def stems(self, words: list[str]) -> list[str]:
        return words

    def respell(self, text: str) -> str:
        # The Icelandic Ð looks the same as Đ and is often typed for it.
        return _TONED_PAIR.sub(_place_tone, text.replace("ð", "đ"))
