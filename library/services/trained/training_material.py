"""What a language has to learn from besides labels: its topics' words, and its unlabelled documents."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256

from django.db.models import Sum
from django.db.models.functions import Left
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from classifier.examples import Text
from library.models import Document, Filing, Groundwork, Processing, Reason, Status, Topic
from library.services.documents import document_counts
from library.services.documents.reading import text_of
from library.services.topics.topic_tree import TopicTree, current_tree

MOST_UNLABELLED = 20_000
UNLABELLED_CHARACTERS = 10_000  # of each, so that a shelf of books fits in memory
_MOST_NAMED = 1000  # topics known by their names alone; a whole thesaurus of them would only drown the rest
_UNLABELLED = (Filing.REVIEW, Filing.AUTOMATIC)
_USELESS = (Reason.EMPTY, Reason.GARBLED, Reason.WRONG_LANGUAGE)


@dataclass(frozen=True)
class Material:
    language: str
    labelled: int
    unlabelled: int
    labels: Counter[int]  # by topic
    seeds: dict[int, list[str]]  # typed by a person
    names: dict[int, list[str]]
    tree: TopicTree

    @property
    def topics(self) -> set[int]:
        return {*self.labels, *self.seeds, *self.names}

    @property
    def missing(self) -> str:
        """Why no model can be trained, or nothing."""
        if not (self.labelled or self.unlabelled):
            return _("There is nothing to learn from yet. Import or confirm documents with topics.")
        if not self.topics:
            return _(
                "There is nothing to learn from yet. Give some documents their topics, "
                "or give at least two topics a name or seed words in this language."
            )
        if len(self.topics) == 1:
            message = _(
                "A model needs at least two topics, and “%(name)s” is the only one in this language. "
                "File a document under another topic, or give another a name or seed words in this language."
            )
            return message % {"name": self.tree.name(min(self.topics), get_language() or self.language)}
        return ""

    @property
    def wants_unlabelled(self) -> bool:
        from scipy.sparse import csr_array

        from classifier.training.guessing import guessing_helps

        return guessing_helps(csr_array((self.labelled, len(self.topics))), min(self.unlabelled, MOST_UNLABELLED))


def material(language: str) -> Material:
    return materials([language])[language]


def materials(languages: Iterable[str]) -> dict[str, Material]:
    tree, unlabelled = current_tree(), unlabelled_counts()
    labelled: Counter[str] = Counter()
    labels: dict[str, Counter[int]] = defaultdict(Counter)
    confirmed = document_counts.live().filter(filing=Filing.CONFIRMED).values_list("language", "topics")
    for code, topics, count in confirmed.annotate(total=Sum("documents")).filter(total__gt=0):
        labels[code].update(dict.fromkeys(tree.live_ids(topics), count))
        labelled[code] += count
    used = set().union(*labels.values())

    def of(language: str) -> Material:
        seeds = {topic.pk: words for topic in tree.live_topics() if (words := _seeds_of(topic, language))}
        names = {topic.pk: words for topic in tree.live_topics() if (words := _names_of(topic, language))}
        wanted = {*labels[language], *seeds}
        # A bare broader topic is a heading. A name in no stated language is in that of the topic's documents.
        bare = {
            key
            for key in names.keys() - wanted
            if not (tree.children(key) or (key in used and not tree.topics[key].names))
        }
        wanted |= bare if len(bare) <= _MOST_NAMED else set()
        names = {key: words for key, words in names.items() if key in wanted}
        return Material(language, labelled[language], unlabelled[language], labels[language], seeds, names, tree)

    return {code: of(code) for code in languages}


def unlabelled_counts() -> Counter[str]:
    rows = document_counts.live().filter(filing__in=_UNLABELLED).exclude(status=Status.FAILED)
    return Counter(dict(rows.values_list("language").annotate(total=Sum("documents")).filter(total__gt=0)))


def unlabelled_texts(language: str, most: int = MOST_UNLABELLED) -> list[Text]:
    """An even sample of the documents that no person has labelled. What a model said of them is not read."""
    documents = Document.objects.live().filter(language=language, processing=Processing.DONE, filing__in=_UNLABELLED)
    ids = list(documents.exclude(reason__in=_USELESS).order_by("id").values_list("id", flat=True))
    size = min(len(ids), most)
    chosen = Document.objects.filter(pk__in=[ids[place * len(ids) // size] for place in range(size)]).order_by("id")
    rows = chosen.values_list("title", "abstract", Left("content__text", UNLABELLED_CHARACTERS))
    return [text_of(*row) for row in rows.iterator(chunk_size=2000)]


def remember(language: str, unlabelled: int) -> None:
    values = {"seeds": seeds_digest(current_tree(), language), "unlabelled": unlabelled}
    Groundwork.objects.update_or_create(language=language, defaults=values)


# The schedule asks every few seconds, and the tree is the same object until a topic changes.
@lru_cache(maxsize=16)
def seeds_digest(tree: TopicTree, language: str) -> str:
    words = {topic.pk: [*_names_of(topic, language), *_seeds_of(topic, language)] for topic in tree.live_topics()}
    return sha256(repr({key: own for key, own in words.items() if own}).encode()).hexdigest()


def _names_of(topic: Topic, language: str) -> list[str]:
    name = topic.names.get(language, "") if topic.names else topic.name
    return [word for word in (name, *topic.alternative_names.get(language, ())) if word.strip()]


def _seeds_of(topic: Topic, language: str) -> list[str]:
    return [word for word in topic.seed_words.get(language, ()) if word.strip()]
