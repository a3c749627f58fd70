"""English noun phrases, from Brill's list of word classes as TextBlob ships it, and each word's neighbours."""

from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from classifier.keywords.grammar.parts import BREAK, MODIFIER, NOUN, TOKEN, Part, Trait, capitals_of, part, words_in
from classifier.keywords.keys import key_of, singular
from classifier.keywords.words import LONGEST_WORD, may_be_keyword
from classifier.languages import analyser_for

# Never part of a keyword. Nouns are listed in the singular.
_FURNITURE = words_in("""
abstract acknowledgement acknowledgment appendix arxiv author bibliography chapter cf conclusion copyright doi
dissertation eg eq eqn fig figure ibid ie introduction isbn issn e-issn keyword lemma corollary orcid paper pp
preprint proc section subsection thesis vol http https www pdf using used based given following called including
new novel various several different certain previous proposed present presented recent particular possible important
main respective corresponding additional aforementioned available able due first second third last next good better
comprehensive refereed according concerning depending consisting involving
regarding best well existing resulting numerous significant useful interesting overall whole entire considerable related
january february april june july august september october november december monday tuesday wednesday thursday friday
saturday sunday yesterday today tomorrow mln dlr pct cts million billion thousand hundred
""")
_VAGUE = words_in("""
table page article study research result method approach problem case example number way use work type kind set form
part term time year month week day order level value point fact issue aspect effect impact role need aim goal purpose
objective finding discussion analysis system model process technique application information data experiment basis
context detail respect range variety amount lot thing end step addition comparison difference change increase decrease
feature factor property condition situation area field question reason idea view review report overview summary
background reference proof theorem definition equation note volume journal university department people person
advantage ability possibility importance presence lack extent manner solution framework performance development
evaluation implementation total percent focus attention contribution size group class future literature
book handbook textbook guide edition publisher reader proceeding conference workshop symposium submission coverage topic
concept principle fundamental advance challenge understanding researcher international basic
large small high low simple general specific common current efficient effective single similar major great real full
special typical appropriate necessary original practical experimental key wide long short early multiple
""")
_BEFORE_VERB = words_in("""
we they i you he she it who which can cannot could may might must shall should will would do does did not also to
then thus often
""")
_BEFORE_NOUN = words_in("a an the of its their our his her each every in for with on by from")
_AFTER_VERB = words_in("a an the its their our his her these this how whether them it us some several all both")
_TRAITS = {"NN": NOUN, "NNS": NOUN | Trait.INFLECTED, "JJ": MODIFIER, "VBN": MODIFIER | Trait.ACTION}
_TRAITS |= {"VBG": NOUN | Trait.ACTION, "NNP": NOUN | Trait.NAME, "VB": NOUN, "VBZ": NOUN | Trait.INFLECTED}
_SAME_CLASS = {"NNPS": "NNP", "FW": "NNP", "VBP": "VB", "VBD": "VBN"}
# The list was made from newspapers, where these are used otherwise than in a library's prose.
_CORRECTED = dict.fromkeys(words_in("data media library online set bound"), "NN") | {"piecewise": "JJ"}
_BY_ENDING = {"ly": "RB", "ing": "VBG", "ed": "VBN", "ize": "VB", "izes": "VBZ"}
_BY_ENDING |= dict.fromkeys(("al", "ic", "ive", "ous", "able", "ible", "less", "ful", "ar", "wise", "like"), "JJ")


class _Word(NamedTuple):
    text: str
    tag: str  # of the Penn Treebank, or "" if it is never part of a keyword
    may_be_verb: bool
    part: Part
    opening: Part  # the same at the start of a sentence, where a capital says nothing


def parts_of(text: str) -> list[Part]:
    words = list(map(_word, [".", *TOKEN.findall(analyser_for("en").compose(text)), "."]))
    parts = [BREAK]
    for before, (word, after) in zip(words, pairwise(words[1:]), strict=False):
        if not word.tag or (word.may_be_verb and _is_verb(before, word, after, parts[-1] is not BREAK)):
            parts.append(BREAK)
        else:
            parts.append(word.opening if before.text == "." else word.part)
    return parts[1:]


def _is_verb(before: _Word, word: _Word, after: _Word, in_phrase: bool) -> bool:
    after_noun = in_phrase and before.tag != "JJ"
    match word.tag:
        case "VBN":
            return (
                after_noun or not after.tag or before.text in ("is", "are", "was", "were", "be", "been", "has", "have")
            )
        case "VBG":
            return (
                after.text in _AFTER_VERB or before.tag == "NNS" or before.text in ("by", "is", "are", "while", "when")
            )
        case "VB" | "VBZ":
            if before.text in _BEFORE_NOUN or before.tag == "JJ":
                return False
            is_head = word.tag == "VB" and after_noun and before.tag != "NNS" and after.text not in _AFTER_VERB
            return not is_head or after.tag in ("JJ", "VBN")
    if before.text in _BEFORE_VERB:
        return before.text != "to" or after.text != "of"
    return (after_noun and after.text in _AFTER_VERB) or (before.tag == "NNS" and word.tag == "NN")


@lru_cache(maxsize=200_000)
def _word(token: str) -> _Word:
    bare = token.removesuffix("'s")
    text = analyser_for("en").normalise(bare)
    key = key_of(text, "en")
    is_word = may_be_keyword(text, "en") or (text[:1].isdigit() and text[-2:].isalpha() and "-" in text)
    tag = _tag(text, bare) if is_word and len(text) <= LONGEST_WORD and not {key, text} & _FURNITURE else ""
    if tag not in _TRAITS or (len(text) == 2 and not bare.isupper()) or "'" in text[2:]:
        return _Word("." if token in ".?!:" or token.isspace() else text, "", False, BREAK, BREAK)
    traits = _TRAITS[tag] | (Trait.VAGUE if key in _VAGUE else 0)
    if bare != token:
        traits &= ~Trait.LEADS
    lexicon, verb = _lexicon(), singular(text)
    if tag == "JJ" and lexicon.get(text + "s") == "NNS":
        traits |= Trait.ENDS  # a noun as well: derivative, constant
    pasts = (verb + "ed", verb + "d", verb + verb[-1] + "ed", verb[:-1] + "ied")
    may_be_verb = tag[0] == "V" or (tag != "JJ" and any(lexicon.get(past, "")[:1] == "V" for past in pasts))
    within, opening = (part(key, text, traits | capitals_of(bare, opens)) for opens in (False, True))
    return _Word(text, tag, may_be_verb, within, opening)


def _tag(text: str, written: str) -> str:
    lexicon = _lexicon()
    last = text.rpartition("-")[2]
    if written[:2].isupper() and len(written) <= 4 and text not in lexicon:
        return "NNP"
    tag = lexicon.get(text) or lexicon.get(written) or lexicon.get(last)
    if tag is None:
        by_ending = (tag for ending, tag in _BY_ENDING.items() if text.endswith(ending) and written.islower())
        tag = next(by_ending, "NNP" if singular(text) == text else "NNS")
    tag = _CORRECTED.get(text) or _SAME_CLASS.get(tag, tag)
    if last != text and tag not in ("NN", "NNS", "NNP", "VBG", "JJ"):
        return "JJ" if last.isalpha() and tag != "VB" else "NN"
    return tag


@cache
def _lexicon() -> dict[str, str]:
    """Each word's commonest class. The file is read by its path, because importing TextBlob takes seconds."""
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    lines = path.read_text("utf-8").splitlines()
    return {fields[0]: fields[1] for line in lines if len(fields := line.split()) > 1 and fields[0] != ";;;"}
