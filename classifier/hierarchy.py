"""Classes that lie under broader ones, and what a model can learn of those that are too narrow to have documents."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from classifier.examples import Example

# A class and all above it, from the top down. Empty for a topic that is no longer in use.
Lineage = Callable[[int], Sequence[int]]

ENOUGH = 20  # documents, at a class or under it
_MANY_USED_ONCE = 100  # classes


def rolled_up(examples: Sequence[Example], lineage: Lineage, enough: int = ENOUGH) -> list[Example]:
    """The examples, each under the deepest class that has enough documents to be learned.

    Most of a catalogue's long numbers are used once. Learned as they are, they teach nothing of the class above them.
    Any other labels are learned as they are.
    """
    uses = Counter(topic for one in examples for topic in one.topics)
    if sum(count == 1 for count in uses.values()) < max(_MANY_USED_ONCE, len(uses) / 2):
        return list(examples)
    lines = {topic: lineage(topic) or [topic] for topic in uses}
    sizes = Counter(above for one in examples for above in {above for topic in one.topics for above in lines[topic]})
    learned = {
        topic: next((above for above in reversed(line) if sizes[above] >= enough), line[0])
        for topic, line in lines.items()
    }
    return [replace(one, topics=tuple(dict.fromkeys(learned[topic] for topic in one.topics))) for one in examples]
