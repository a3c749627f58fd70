"""Vietnamese words, which pyvi joins from syllables."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

from classifier.keywords.syllables import Syllable, join, syllable_of
from classifier.languages import analyser_for

_TOKEN = re.compile(r"[^\W_]{1,40}|[^\w\s\ud800-\udfff]")
_PYVI_TOKEN = re.compile(r"\w+|\S")
_TONE_ON_FIRST_VOWEL = re.compile(
    "(o)([\u0300\u0301\u0303\u0309\u0323])([ae])$|(u)([\u0300\u0301\u0303\u0309\u0323])(y)$"
)
_BLANK_LINE = re.compile(r"\n\s*\n")
# Function words of several syllables, which the analyser's list of single syllables cannot hold.
_STOP_WORDS = """
bao_giờ bao_nhiêu bây_giờ bên_cạnh bất_cứ bất_kỳ chẳng_hạn chúng chúng_ta chúng_tôi có_lẽ có_thể cuối_cùng
dường_như hay_là hiện_nay hiện_tại hoàn_toàn hôm_nay hôm_qua hầu_hết hầu_như không_thể mặc_dù mọi nay ngay
ngoài_ra người_ta nhất_là như_thế như_thế_nào sau_đó thậm_chí thế_nào thực_sự trở_nên trở_thành tuy tuy_nhiên
tại_sao tất_cả vì_thế đặc_biệt đối_với đồng_thời anh bà bạn chị em họ nó ông ta người cô biết còn cần làm nói
mới nhất muốn thấy thế khác đi đưa hai ba năm ngày tháng lần giữa bằng khoảng gần quá khá luôn thêm ngoài nhau
"""
STOP_WORDS = frozenset(word.replace("_", " ") for word in _STOP_WORDS.split())


def segment(text: str) -> list[str]:
    """The normalised words and punctuation marks of a raw text. A word's syllables are parted by spaces."""
    # A single line break is only a space: PDFs break lines in the middle of words.
    tokens = _TOKEN.findall(_BLANK_LINE.sub(" . ", analyser_for("vi").compose(text)))
    return list(map(_normalised, join(list(chain.from_iterable(map(_syllables, tokens))))))


@lru_cache(maxsize=100_000)
def _syllables(token: str) -> tuple[Syllable, ...]:
    """A token's syllables: one, unless a change of case splits a letter from its accent and pyvi sees two."""
    return tuple(map(syllable_of, _PYVI_TOKEN.findall(unicodedata.normalize("NFC", _as_pyvi_spells(token)))))


def _as_pyvi_spells(syllable: str) -> str:
    """pyvi knows hoà but not hòa, and needs the capitals to find names."""
    parts = unicodedata.normalize("NFD", analyser_for("vi").normalise(syllable))
    spelled = unicodedata.normalize("NFC", _TONE_ON_FIRST_VOWEL.sub(r"\1\3\2\4\6\5", parts))
    return spelled.upper() if syllable.isupper() else spelled.capitalize() if syllable[0].isupper() else spelled


@lru_cache(maxsize=100_000)
def _normalised(word: str) -> str:
    return analyser_for("vi").normalise(word)
