"""From the many ways of stating a language to one code: ISO 639-1 where there is one."""

import re

from classifier.examples import ClassifierError
from classifier.languages.spelling import plain_form

# The code, then its ISO 639-2 and MARC codes, and its names in English, itself, Turkish and Vietnamese.
_LANGUAGES = """
tr tur turkish türkçe thổ-nhĩ-kỳ; vi vie vietnamese việt việt-nam vietnamca vn; en eng english ingilizce anh;
fr fre fra french français fransızca pháp; de ger deu german deutsch almanca đức;
es spa spanish español ispanyolca tây-ban-nha; it ita italian italiano italyanca; pt por portuguese português;
ru rus russian русский rusça nga; ar ara arabic العربية arapça ả-rập; fa per fas persian farsi farsça;
zh chi zho cmn chinese 中文 çince trung trung-quốc; ja jpn japanese 日本語 japonca nhật;
ko kor korean 한국어 korece hàn; nl dut nld dutch nederlands; el gre ell greek yunanca; la lat latin latince;
ku kur kurdish kürtçe; az aze azerbaijani azerice; ota ottoman ottoman-turkish osmanlıca; hy arm hye armenian;
ka geo kat georgian; he heb hebrew; pl pol polish polski; cs cze ces czech; sk slo slk slovak;
sl slv slovenian; hu hun hungarian magyar; ro rum ron romanian; bg bul bulgarian; uk ukr ukrainian;
sr srp serbian; hr hrv croatian; bs bos bosnian; mk mac mkd macedonian; sq alb sqi albanian;
sv swe swedish svenska; fi fin finnish suomi; da dan danish dansk; no nor norwegian norsk; nb nob; nn nno;
is ice isl icelandic; et est estonian; lv lav latvian; lt lit lithuanian; be bel belarusian; ca cat catalan;
eu baq eus basque; gl glg galician; ga gle irish; cy wel cym welsh; mt mlt maltese; hi hin hindi; ur urd urdu;
bn ben bengali; ta tam tamil; te tel telugu; mr mar marathi; ne nep nepali; sa san sanskrit; th tha thai;
lo lao; km khm khmer; my bur mya burmese; id ind indonesian; ms may msa malay; tl tgl fil tagalog filipino;
kk kaz kazakh; ky kir kyrgyz; uz uzb uzbek; tk tuk turkmen; tt tat tatar; ug uig uyghur; mn mon mongolian;
bo tib bod tibetan; sw swa swahili; af afr afrikaans; am amh amharic; yi yid yiddish; eo epo esperanto
"""
_UNSTATED = {"", "und", "mul", "zxx", "mis", "unknown", "undetermined", "auto", "none", "null", "n/a"}


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", plain_form(name)).strip("-|").removeprefix("tieng-")


_CODES = {_key(name): entry.split()[0] for entry in _LANGUAGES.split(";") for name in entry.split()}
_MARC_CODES = {names[0]: names[1] for names in map(str.split, _LANGUAGES.split(";")) if len(names[1]) == 3}


def language_code(stated: str) -> str:
    """The code for a stated language, or "" where the statement says that it is not known."""
    key = _key(stated)
    first = re.split(r"[-(.,;/]", key)[0]  # tr-TR, en_US.UTF-8, English (UK)
    if key in _UNSTATED or first in _UNSTATED - {""}:
        return ""
    if code := _CODES.get(key) or _CODES.get(first):
        return code
    # There are thousands of rarer languages, so any well-formed tag is taken at its word.
    if re.fullmatch(r"[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?", key):
        return first
    raise ClassifierError(
        f"“{stated[:40]}” is not a known language. Give a code such as tr, vi or en, or leave it empty."
    )


def marc_code(code: str) -> str:
    """The three letters that MARC has for a language, or "und" (undetermined)."""
    return _MARC_CODES.get(code) or (code if len(code) == 3 else "und")
