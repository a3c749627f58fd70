"""A made-up thesaurus, and records indexed by it."""

import random
from itertools import product

from classifier.examples import Concept, Example, Text

WORDS = ["".join(letters) + "k" for letters in product("bdfglmnprtv", "aou", "bdglmnrptv", "aou", "lnrm")]
random.Random(0).shuffle(WORDS)
CONCEPTS, USED, FIRST = 400, 60, 1000  # the topics' ids start at FIRST


def name_of(topic):
    return WORDS[topic - FIRST]


def words_of(topic):
    """What records on a topic speak of, besides its name."""
    return WORDS[CONCEPTS + 6 * (topic - FIRST) :][:6]


def concepts():
    return [Concept(topic, (name_of(topic),)) for topic in range(FIRST, FIRST + CONCEPTS)]


def records(count, seed=0, each=2):
    """Each has its topics' words among common ones, and half the time a topic's name. One in five has a rare topic."""
    chance, made = random.Random(seed), []
    for key in range(count):
        topics = chance.sample(range(FIRST, FIRST + USED), each)
        words = [word for topic in topics for word in chance.sample(words_of(topic), 3)]
        named = [name_of(topic) for topic in topics if chance.random() < 0.5]
        if each > 1 and key % 5 == 0:
            topics.append(chance.randrange(FIRST + USED, FIRST + CONCEPTS - 20))
            words += chance.sample(words_of(topics[-1]), 5)
            named += [name_of(topics[-1])] * (chance.random() < 0.7)
        words += chance.choices(WORDS[-300:], k=15)
        chance.shuffle(words)
        made.append(Example(seed * 100_000 + key, Text(" and ".join(named), " of the ".join(words)), tuple(topics)))
    return made
