"""The library's schemes, as the readers and writers of catalogue formats need them."""

from collections.abc import Sequence
from functools import partial

from library.formats.scheme_guess import guess_field
from library.formats.scheme_mapping import CLASS_FIELDS, SchemeMapping
from library.models import Scheme
from library.services.topics.decimal_style import is_bare
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import TopicTree, current_tree


def scheme_mappings(schemes: Sequence[Scheme] = ()) -> tuple[SchemeMapping, ...]:
    """Of all schemes, the main one first."""
    schemes = schemes or all_schemes()
    taken = [(scheme.marc_field, scheme.marc_source) for scheme in schemes]
    return tuple(_mapping(scheme, current_tree(scheme.pk), taken) for scheme in schemes)


def _mapping(scheme: Scheme, tree: TopicTree, taken: list[tuple[str, str]]) -> SchemeMapping:
    evident = None
    if scheme.is_main and not scheme.marc_field:
        evident = guess_field("", "", (topic for topic in tree.topics.values() if topic.notation), taken)
    return SchemeMapping(
        slug=scheme.slug,
        tag=scheme.marc_field,
        source=scheme.marc_source if scheme.marc_field else "",
        evident=evident if evident and evident[0] in CLASS_FIELDS else None,
        controlled=scheme.controlled,
        has_uri=lambda uri: tree.with_uri(uri) is not None,
        first_notation=partial(_first_notation, tree, scheme.controlled),
    )


def _first_notation(tree: TopicTree, controlled: bool, numbers: Sequence[str]) -> str:
    """Where imports make the classes, one record's 500 must not swallow every later number from 501 to 599."""
    for number in numbers:
        for topic in tree.with_notation(number):
            if tree.live(topic.pk) and (controlled or number == numbers[0] or _was_chosen(topic, tree)):
                return number
    return ""


def _was_chosen(topic: TopicNode, tree: TopicTree) -> bool:
    """By a person, as a class to file under; not made by a record, nor for the numbers that records made below it."""
    return not topic.imported_id and not any(map(is_bare, tree.children(topic.pk)))
