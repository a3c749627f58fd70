"""What a model has to learn from: labels, the topics' names and seed words, and unlabelled documents."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q, QuerySet
from django.db.models.functions import Left
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from classifier.examples import Text
from library.models import MAIN, Document, Filing, InstalledEncoder, Processing, Reason, Status, TrainingInput
from library.services.documents import document_counts
from library.services.documents.reading import text_of
from library.services.topics import topic_words
from library.services.topics.topic_tree import TopicTree, current_tree
from library.services.trained import encoders
from library.services.trained.concepts import is_large
from library.services.trained.teachable import Teachable, has_need, suits, teachable

MOST_UNLABELLED = 20_000
UNLABELLED_CHARACTERS = 10_000  # of each, so that a shelf of books fits in memory
_FEW_FOR_THESAURUS = 10_000  # labels; with more, its model needs neither unlabelled documents nor an encoder
_UNLABELLED = (Filing.REVIEW, Filing.AUTOMATIC)
_USELESS = (Reason.EMPTY, Reason.GARBLED, Reason.WRONG_LANGUAGE)


@dataclass(frozen=True)
class Material:
    language: str
    labelled: int
    unlabelled: int
    labels: Counter[int]  # by topic
    seeds: dict[int, list[str]]  # typed by a person
    names: dict[int, list[str]]  # none of a large scheme, whose model is given its concepts instead
    tree: TopicTree
    labels_by_language: dict[str, Counter[int]]

    @cached_property
    def teachable(self) -> Teachable | None:
        """What an encoder could teach, whether or not one is installed."""
        if not has_need(self.labelled, self.unlabelled):
            return None
        return teachable(self.tree, self.language, self.labels_by_language, self.unlabelled)

    @cached_property
    def encoder(self) -> InstalledEncoder | None:
        """The encoder, if it has something to teach."""
        return encoders.installed() if self.teachable else None

    @cached_property
    def names_encoder(self) -> InstalledEncoder | None:
        """The encoder, if it is to read a large scheme's names."""
        return encoders.installed() if self._is_new_to_thesaurus else None

    @property
    def _is_new_to_thesaurus(self) -> bool:
        return is_large(self.tree) and self.labelled <= _FEW_FOR_THESAURUS

    @property
    def topics(self) -> set[int]:
        return {*self.labels, *self.seeds, *self.names}

    @property
    def missing(self) -> str:
        """Why no model can be trained, or nothing."""
        if not (self.labelled or self.unlabelled):
            return _("There is nothing to learn from yet. Import or confirm documents with topics.")
        if len(self.topics) > 1 or self.encoder or self.names_encoder or self._has_thesaurus:
            return ""
        if not self.topics:
            return _(
                "There is nothing to learn from yet. Give some documents their topics, "
                "or give at least two topics a name or seed words in this language."
            )
        message = _(
            "A model needs at least two topics, and “%(name)s” is the only one in this language. "
            "File a document under another topic, or give another a name or seed words in this language."
        )
        return message % {"name": self.tree.name(min(self.topics), get_language() or self.language)}

    @property
    def _has_thesaurus(self) -> bool:
        return is_large(self.tree) and any(topic_words.named(self.tree, self.language))

    @property
    def wants_unlabelled(self) -> bool:
        from scipy.sparse import csr_array

        from classifier.training.guessing import guessing_helps

        if is_large(self.tree):
            return self._is_new_to_thesaurus and self.unlabelled > self.labelled
        return guessing_helps(csr_array((self.labelled, len(self.topics))), min(self.unlabelled, MOST_UNLABELLED))


def material(language: str, scheme_id: int = MAIN) -> Material:
    return materials([language], scheme_id)[language]


def materials(languages: Iterable[str], scheme_id: int = MAIN) -> dict[str, Material]:
    tree, unlabelled = current_tree(scheme_id), unlabelled_counts(scheme_id)
    labelled = document_counts.by_language(scheme_id, filing=Filing.CONFIRMED)
    labels = {
        code: document_counts.by_topic(scheme_id, own=True, language=code, filing=Filing.CONFIRMED) for code in labelled
    }
    used = set().union(*labels.values())

    def known_by_name(key: int) -> bool:
        """Not a topic that only groups others, nor one that has no translations and is used in another language."""
        return not (tree.children(key) or (key in used and not tree.topics[key].names))

    def of(language: str) -> Material:
        own, seeds = labels.get(language, Counter()), topic_words.seeds(tree, language)
        wanted = {*own, *seeds}
        others = (key for key in topic_words.named(tree, language) if key not in wanted and known_by_name(key))
        live = [] if is_large(tree) else sorted(key for key in wanted.union(others) if tree.live(key) == key)
        names = {key: words for key in live if (words := topic_words.names_of(tree.topics[key], language))}
        return Material(language, labelled[language], unlabelled[language], own, seeds, names, tree, labels)

    return {code: of(code) for code in languages}


def unlabelled_counts(scheme_id: int = MAIN) -> Counter[str]:
    read = [Status.REVIEW, Status.ARCHIVED]
    return document_counts.by_language(scheme_id, filing=list(_UNLABELLED), status=read)


def unlabelled_documents(language: str, scheme_id: int = MAIN) -> QuerySet[Document]:
    """Those that no person has labelled, and whose text is of use."""
    documents = Document.objects.live().in_scheme(scheme_id).filter(language=language, processing=Processing.DONE)
    return documents.filter(Q(its_filing__in=_UNLABELLED)).exclude(Q(its_reason__in=_USELESS))


def unlabelled_texts(language: str, most: int = MOST_UNLABELLED, scheme_id: int = MAIN) -> list[Text]:
    """An even sample. What a model said of them is not read."""
    ids = list(unlabelled_documents(language, scheme_id).order_by("id").values_list("id", flat=True))
    size = min(len(ids), most)
    return list(texts_of(ids[place * len(ids) // size] for place in range(size)).values())


def texts_of(ids: Iterable[int]) -> dict[int, Text]:
    """The beginnings of some documents, in the order of their ids."""
    chosen = Document.objects.filter(pk__in=list(ids)).order_by("id")
    rows = chosen.values_list(
        "id", "title", "abstract", Left("content__text", UNLABELLED_CHARACTERS), "author_keywords"
    )
    return {key: text_of(*row) for key, *row in rows.iterator(chunk_size=2000)}


def input_digest(language: str, scheme_id: int = MAIN) -> str:
    """It changes with the topics' words, and with what an encoder has to teach."""
    tree = current_tree(scheme_id)
    words = topic_words.digest(tree, language)
    if suits(tree) and (encoder := encoders.installed()) and (offer := material(language, scheme_id).teachable):
        return words + offer.digest(encoder)
    if is_large(tree) and (encoder := encoders.installed()):
        return words + encoder.sha256[:16]
    return words


def remember(language: str, scheme_id: int = MAIN) -> None:
    """Note the topics' words and the number of unlabelled documents as they are now."""
    unlabelled = unlabelled_counts(scheme_id)[language]
    values = {"seeds": input_digest(language, scheme_id), "unlabelled": unlabelled}
    TrainingInput.objects.update_or_create(scheme_id=scheme_id, language=language, defaults=values)
