"""A large scheme's topics as its model learns them: their names in one language, and their links."""

from classifier.examples import Concept
from classifier.methods import MANY_TOPICS
from library.models import MAIN, Kind, Topic
from library.services.documents.scheme_kind import kind_of
from library.services.topics.schemes import scheme_with_id
from library.services.topics.topic_tree import TopicTree, current_tree


def is_large(tree: TopicTree) -> bool:
    return tree.live_count() > MANY_TOPICS


def are_subjects(scheme_id: int) -> bool:
    return kind_of(scheme_with_id(scheme_id)) == Kind.SUBJECTS


def of_scheme(language: str, scheme_id: int = MAIN) -> list[Concept]:
    """None unless the scheme is large. A topic with no name in the language goes by its first name."""
    tree = current_tree(scheme_id)
    if not is_large(tree):
        return []
    linked = Topic.objects.filter(scheme=scheme_id, links__has_key="related").values_list("id", "links__related")
    related = {
        key: tree.live_ids(other.pk for uri in uris if (other := tree.with_uri(uri))) for key, uris in linked.iterator()
    }
    return [
        Concept(
            topic.pk,
            (topic.name_in(language),),
            tuple(topic.alternative_names.get(language, ())),
            tuple(topic.broader_ids),
            tuple(related.get(topic.pk, ())),
            tuple(topic.seed_words.get(language, ())),
            from_record=topic.imported_id is not None,
        )
        for topic in tree.live_topics()
    ]
