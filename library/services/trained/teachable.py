"""What an encoder could teach one language's model. It is told by stored counts, and reads no document."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import blake2b
from math import log

from classifier.methods import MANY_TOPICS
from library.models import InstalledEncoder
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import TopicTree

# These bound the work: no training encodes more documents than the three together, however large the library is.
MOST_LABELLED = 3000  # with more labels of its own, a language has nothing to gain
MOST_FOREIGN = 5000
MOST_PUPILS = 4000  # unlabelled documents
_MOST_NAMES = 12  # of one topic
# A taught model is trained again when a topic's foreign labels, or the unlabelled documents, have grown by this much.
_FOREIGN_GROWTH, _PUPIL_GROWTH = 1.5, 1.25


@dataclass(frozen=True)
class Teachable:
    foreign: Counter[int]  # labels in other languages, by topic
    names: dict[int, list[str]]  # by topic, in every language; seed words too
    pupils: int

    @property
    def topics(self) -> set[int]:
        return {*self.foreign, *self.names}

    def digest(self, encoder: InstalledEncoder) -> str:
        """It changes when enough has changed to train again."""
        foreign = sorted((topic, int(log(count, _FOREIGN_GROWTH))) for topic, count in self.foreign.items())
        state = encoder.sha256, encoder.installed_at, foreign, self.names, int(log(self.pupils, _PUPIL_GROWTH))
        return blake2b(repr(state).encode(), digest_size=8).hexdigest()


def has_need(labelled: int, unlabelled: int) -> bool:
    """A teacher works through the unlabelled documents, so it adds nothing where they are few beside the labelled."""
    return labelled <= MOST_LABELLED and unlabelled >= max(labelled / 2, 1)


def suits(tree: TopicTree) -> bool:
    return tree.live_count() <= MANY_TOPICS


def teachable(tree: TopicTree, language: str, labels: Mapping[str, Counter[int]], unlabelled: int) -> Teachable | None:
    """`labels` are those of each language, by topic."""
    if not (language and suits(tree)):
        return None
    topics = sorted((topic for topic in tree.live_topics() if not topic.barred), key=lambda topic: topic.pk)
    elsewhere = sum((own for code, own in labels.items() if code and code != language), Counter[int]())
    foreign = Counter({topic.pk: elsewhere[topic.pk] for topic in topics if elsewhere[topic.pk]})
    used = set().union(*labels.values())
    # An unused topic that has others below it only groups them.
    wanted = (topic for topic in topics if topic.pk in used or topic.seed_words or not tree.children(topic.pk))
    found = Teachable(foreign, {topic.pk: _names(topic) for topic in wanted}, min(unlabelled, MOST_PUPILS))
    return found if len(found.topics) > 1 else None


def _names(topic: TopicNode) -> list[str]:
    seeds = (", ".join(words) for words in topic.seed_words.values())
    others = (name for names in topic.alternative_names.values() for name in names)
    return list(dict.fromkeys(filter(str.strip, [topic.name, *topic.names.values(), *seeds, *others])))[:_MOST_NAMES]
