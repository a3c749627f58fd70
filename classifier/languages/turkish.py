"""Turkish."""

import re

from classifier.languages.base import Analyser

_STOP_WORDS = """
acaba ait ama ancak arada artık aslında ayrıca az bana bazen bazı bazıları belki ben benden beni benim
beri bile bir biraz birçok biri birkaç biz bizden bize bizi bizim böyle böylece bu buna bunda bundan
bunlar bunları bunların bunu bunun burada bütün çok çünkü da daha dahi de dedi defa değil diğer diye
dolayı dolayısıyla eden eder ederek edilen edildi ediyor eğer en etmek etti ettiği fakat gibi göre halde
hangi hatta hem henüz hep hepsi her herhangi herkes hiç hiçbir için içinde ile ilgili ise işte itibaren
kadar karşı kendi kendine kendini kendisi kez ki kim kimse mi mı mu mü nasıl ne neden nedenle nerede niçin
niye o olan olarak oldu olduğu olduğunu olmak olması olmayan olsa olsun olup olur oluyor ona ondan onlar
onları onların onu onun orada oysa önce öyle pek rağmen sadece sana sanki sen senin siz size sizi sizin
sonra şey şeyler şimdi şöyle şu şuna şunu tarafından tüm üzere üzerine var vardı ve veya ya yani yerine
yine yok yoksa zaten
"""
_VOWELS = "aeıioöuüâîû"
_SEVERAL_SYLLABLES = re.compile(rf"\b\w*?[{_VOWELS}][bcçdfgğhjklmnprsştvyz]+[{_VOWELS}]\w*")


class Turkish(Analyser):
    stop_words = frozenset(_STOP_WORDS.split())
    # An apostrophe sets case endings off from a name or number: Ankara'nın is Ankara.
    word_pattern = re.compile(r"([^\W_]+)(?:'[^\W_]+)*")

    def _lower(self, text: str) -> str:
        # The dotless and the dotted i are two letters, each with its own capital.
        return text.replace("I", "ı").replace("İ", "i").lower()

    def in_capitals(self, token: str) -> bool:
        # An acronym's ending is in lower case: ABD'nin.
        return self.compose(token).lstrip("'").partition("'")[0].isupper()

    def respell(self, text: str) -> str:
        # The circumflex is optional in writing: kâğıt and kağıt are one word.
        return text.replace("i\u0307", "i").replace("â", "a").replace("î", "i").replace("û", "u")

    def respell_in_any_language(self, text: str) -> str:
        # In a single syllable, â may be Vietnamese, where it is a letter of its own: cân is not can.
        text = text.replace("i\u0307", "i")
        return text if self.respell(text) == text else _SEVERAL_SYLLABLES.sub(lambda word: self.respell(word[0]), text)
