"""A word as a part of a noun phrase."""

import re
from collections.abc import Sequence
from enum import IntFlag
from typing import NamedTuple
from zlib import crc32

# A word keeps its hyphens and the ending after an apostrophe. A blank line counts as a mark.
TOKEN = re.compile(r"[^\W_]+(?:[-'][^\W_]+)*|[^\w\s]|\n[^\S\n]*\n")
TRAIT_BITS = 16


class Trait(IntFlag):
    STARTS = 1  # a phrase of several words may start with it
    LEADS = 2  # a phrase may go on after it
    ENDS = 4  # a phrase may end with it
    ADJECTIVE = 8
    ACTION = 16  # a verb that serves as a noun: learning, öğrenme, quản lý
    INFLECTED = 32  # an English plural, or the possessive that ends a Turkish compound
    NAME = 64  # written with a capital, or in no dictionary
    ACRONYM = 128
    VAGUE = 256  # found in writing on any subject, so no keyword by itself: method, sonuç, vấn đề
    COMPOUND = 512  # it has a hyphen, or several syllables in Vietnamese


MODIFIER = Trait.STARTS | Trait.LEADS | Trait.ADJECTIVE
NOUN = Trait.STARTS | Trait.LEADS | Trait.ENDS


class Part(NamedTuple):
    key: str  # the same for all forms of the word
    written: str  # as it is shown before another word
    alone: str
    head: str  # as it is shown after a noun, at the end of a phrase
    code: int  # a digest of the key, and below it the traits, so that a text becomes one array


BREAK = Part("", "", "", "", 0)


def part(key: str, written: str, traits: Trait, alone: str = "", head: str = "") -> Part:
    traits |= Trait.COMPOUND if "-" in written or " " in written else 0
    return Part(key, written, alone or written, head or written, crc32(key.encode()) << TRAIT_BITS | int(traits))


def capitals_of(token: str, opens_sentence: bool) -> Trait:
    if 1 < len(token) <= 6 and token[:2].isupper():
        return Trait.ACRONYM
    return Trait.NAME if token[0].isupper() and not opens_sentence and not token.isupper() else Trait(0)


def wording_of(phrase: Sequence[Part]) -> str:
    *before, last = phrase
    after_noun = any(not word.code & Trait.ADJECTIVE.value for word in before)
    return " ".join([*(word.written for word in before), last.head if after_noun else last.alone])


def words_in(listed: str) -> frozenset[str]:
    """An underscore joins the syllables of one word."""
    return frozenset(word.replace("_", " ") for word in listed.split())
