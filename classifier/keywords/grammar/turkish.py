"""Turkish noun phrases: bare nouns and adjectives, and then the one word that takes the endings."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from classifier.keywords.grammar.parts import BREAK, MODIFIER, NOUN, TOKEN, Part, Trait, capitals_of, part, words_in
from classifier.keywords.turkish import AUXILIARY_VERBS, is_misread_name, lemma_from, ranked_readings
from classifier.keywords.words import may_be_keyword
from classifier.languages import analyser_for

# Never part of a keyword. All are dictionary forms.
_FURNITURE = words_in("""
şekil tablo çizelge öz özet özamaç abstract anahtar giriş kaynakça kaynaklar içindekiler önsöz teşekkür doi
doı ıssn e-ıssn ısbn orcıd
issn e-issn isbn orcid cilt sayfa bkz vd akt çev makale tez danışman anabilim gereç bulgu amaç sonuç ara üzeri iç yan
önem önemli farklı çeşitli ilişkin yönelik dair sahip el söz bağlı dayalı gerekli mevcut fazla toplam birlikte
anlamlı kapsam bağlam çerçeve doğrultu açı bakım taraf konu hakkında neden sıra son adet dahil tespit
inceleme incelenme belirleme belirlenme değerlendirilme karşılaştırılma araştırılma günümüz hz meydan yıl ay gün
saat hal yer
ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım pazartesi salı çarşamba perşembe cuma cumartesi
ışığında araştırman altında gelen sebeple elde hale özgü çeşit belirli benzer dün bugün yarın milyon milyar yüzde
the of and for with from are was were that this
""")
_VAGUE = words_in("""
çalışma araştırma yöntem veri analiz etki durum süreç düzey ilişki özellik örnek örneklem grup alan dönem bölüm
uygulama değerlendirme kullanım değer oran sayı tür yön rol unsur faktör sorun katılımcı görüş öneri ihtiyaç katkı
ifade fark farklılık ortalama test form ölçek anket model teknik yaklaşım bilgi kaynak literatür kavram yapı zaman
süre yol araç kişi birey insan nokta ölçü biçim boyut başlık madde metot materyal karşılaştırma tartışma dergi
üniversite fakülte enstitü değişken puan program sistem düşünce gerek gereklilik temel genel yeni büyük yüksek düşük
uygun iyi olumlu olumsuz nitel nicel betimsel istatistiksel
""")
# Suffixes that make an adjective of their own: çevre-sel, ışın-lı, sürdür-ül-ebil-ir.
_ADJECTIVE_SUFFIXES = {"Related", "With", "Without"}
_NOUN_SUFFIXES = {"Inf2", "Ness", "Agt"}
# For a word that is in no dictionary: endings that are hard to mistake, and then those that the text must bear out.
_CLEAR_ENDINGS = re.compile(
    r"(?P<stem>.{5,}?)(?:(?P<possessive>l[ae]r[ıi]|(?<=[aeıioöuü])s[ıiuü](?=[ny]))(?:n[ıiuü]n?|nd[ae]n?|n[ae]|yl[ae])?"
    r"|l[ae]r(?:[dl][ae]|d[ae]n|[ae])?)"
)
_ENDINGS = re.compile(r"(?<=....)(?:l[ae]r(?:[ıi]n?|d[ae]n?|[ae])?|n?[ıiuü]n|[dt][ae]n?|y?[ae]|y?[ıiuü])$")


class _Word(NamedTuple):
    part: Part
    in_chain: Part  # the same before a possessive, which may carry a compound on: iş sağlığı hemşireliği
    bases: tuple[str, ...] = ()  # what it may be an inflection of, if it is in no dictionary


_NO_WORD = _Word(BREAK, BREAK)


def parts_of(text: str) -> list[Part]:
    tokens = TOKEN.findall(analyser_for("tr").compose(text))
    words = [
        _word(token, not (before[-1].islower() or before == ","), before[0].isupper())
        for before, token in pairwise([".", *tokens])
    ]
    keys = {word.part.key for word in words}
    parts = []
    for word, after in pairwise([*words, _NO_WORD]):
        if word.bases and (base := next((base for base in word.bases if base in keys), None)):
            parts.append(part(base, base, Trait.ENDS | Trait.NAME))
        else:
            parts.append(word.in_chain if after.part.code & Trait.INFLECTED.value else word.part)
    return parts


def key_of(keyword: str) -> str:
    """The key that a keyword would have if it were found in a text."""
    tokens = [token for token in TOKEN.findall(analyser_for("tr").compose(keyword)) if token[0].isalnum()]
    plain = analyser_for("tr").normalise
    return " ".join(_word(token, True).part.key or plain(token).replace("-", " ") for token in tokens)


@lru_cache(maxsize=200_000)
def _word(token: str, opens_sentence: bool, follows_capital: bool = False) -> _Word:
    bare, apostrophe, ending = token.partition("'")
    if bare.lower() == "kur" and ending[:2].lower() in ("an", "ân"):  # this apostrophe is part of the word
        return _word("Kuran" + ending[2:], opens_sentence)
    text = analyser_for("tr").normalise(bare)
    if not text or not may_be_keyword(text, "tr") or text in _FURNITURE:
        return _NO_WORD
    word = _read(text)
    ends_compound = follows_capital and word.part.code & Trait.INFLECTED.value  # Ankara Üniversitesi, but not Kayseri
    is_name = bare.istitle() and (apostrophe or not opens_sentence) and not ends_compound
    if is_name and is_misread_name(text):
        name = part(text, text, NOUN)
        word = _Word(name, name)
    if word is _NO_WORD:
        return word
    capitals, kept = capitals_of(bare, opens_sentence).value, ~Trait.LEADS.value if apostrophe else -1
    alone, in_chain = (own._replace(code=(own.code | capitals) & kept) for own in word[:2])
    return _Word(alone, in_chain, () if apostrophe else word.bases)


@lru_cache(maxsize=200_000)
def _read(text: str) -> _Word:
    first, hyphen, last = text.rpartition("-")
    readings = ranked_readings(last) if last.isalpha() else []
    lemma = lemma_from(last, readings)
    if not readings:
        return _unknown(first + hyphen + lemma.text)
    morphemes = [(morpheme, surface) for morpheme, surface in readings[0].morphemes if surface]
    suffixes = [morpheme.id_ for morpheme, _surface in morphemes[1:]]
    if (suffixes and suffixes[-1] in _ADJECTIVE_SUFFIXES) or text.endswith("lebilir"):
        modifier = part(text.replace("-", " "), text, MODIFIER | (Trait.VAGUE if text in _VAGUE else 0))
        return _Word(modifier, modifier)
    # A noun may come of several derivations: küre-sel-leş-me-nin.
    derived = [place for place, (morpheme, _surface) in enumerate(morphemes) if morpheme.derivational]
    if derived and morphemes[derived[-1]][0].id_ in _NOUN_SUFFIXES and lemma.root not in AUXILIARY_VERBS:
        noun = re.sub("ğ$", "k", "".join(surface for _morpheme, surface in morphemes[: derived[-1] + 1]))
        lemma = lemma._replace(text=noun, head=noun if lemma.head == lemma.text else lemma.head, is_content=True)
    alone, head = first + hyphen + lemma.text, first + hyphen + lemma.head
    is_passive = "Pass" in suffixes and "Ness" not in suffixes
    if not lemma.is_content or is_passive or alone in _FURNITURE or not may_be_keyword(alone, "tr"):
        return _NO_WORD
    classes = {reading.dict_item.primary_pos.value for reading in readings if reading.stem == readings[0].stem}
    traits = Trait.VAGUE if alone in _VAGUE else Trait(0)
    if "Inf2" in suffixes:
        traits |= Trait.ACTION
    if text == alone:
        traits |= NOUN | (Trait.ADJECTIVE if "Adj" in classes and "Noun" not in classes and not suffixes else 0)
    else:
        traits |= Trait.ENDS | (Trait.INFLECTED if head != alone else 0)
    key, chained = alone.replace("-", " "), traits | (Trait.LEADS if text == head else 0)
    return _Word(part(key, text, traits, alone, head), part(key, text, chained, alone, head))


def _unknown(text: str) -> _Word:
    """A name, or a term of some science."""
    if found := _CLEAR_ENDINGS.fullmatch(text):
        alone, head = found["stem"], found["stem"] + (found["possessive"] or "")
        inflected = part(alone.replace("-", " "), text, Trait.ENDS | Trait.NAME, alone, head)
        return _Word(inflected, inflected)
    key = text.replace("-", " ")
    name, ending = part(key, text, NOUN | Trait.NAME), _ENDINGS.search(key)
    return _Word(name, name, tuple(key[:end] for end in range(ending.start(), len(key))) if ending else ())
