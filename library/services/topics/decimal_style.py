"""Whether a scheme's topics are decimal class numbers, and how a record's number is to be read in it."""

import re
from dataclasses import replace

from library.formats import decimal_numbers
from library.formats.decimal_numbers import Style
from library.formats.record import Subject
from library.formats.scheme_mapping import DEWEY, OTHER_CLASSES, UDC
from library.models import Kind, Scheme
from library.services.topics.topic_node import TopicNode
from library.services.topics.topic_tree import TopicTree

_MOSTLY = 0.8  # of the topics are numbers
_MANY = 20  # fewer numbers may be anything, unless they have Dewey's three digits and a point
_SHAPES = re.compile(
    r"""(?P<signs>\d{1,3}(\.\d+)*[(:=+"]\S|\d{3}\.\d{3}\.\d)
      | (?P<long>\d{3}[/'′]?\.\d)
      | (?P<zero>0\d\d\b) | (?P<three>\d{3}\b)
      | (?P<outline>\d\d?\.\d)
      | (?P<short>\d\d?\b)""",
    re.VERBOSE | re.ASCII,
)


def style_of(scheme: Scheme, tree: TopicTree) -> Style | None:
    """Its MARC field says so, or else its topics plainly do. Topics named 1, 2, 3 or 2019, 2020 do not."""
    shapes = tree.index(_shape)
    signs, long, zero, three, outline, short, broad = (
        len(shapes.get(name, ())) for name in (*_SHAPES.groupindex, "broad")
    )
    numbers = signs + long + zero + three + outline + short
    if scheme.marc_field in (DEWEY, UDC):
        return Style.DEWEY if scheme.marc_field == DEWEY and 2 * short <= numbers else Style.UDC
    is_subjects = scheme.chosen_kind == Kind.SUBJECTS or scheme.marc_field not in ("", OTHER_CLASSES)
    if is_subjects or not numbers or numbers + broad < _MOSTLY * tree.live_count():
        return None
    asked = bool(scheme.shallowest_level or scheme.marc_field)
    evident = long + signs >= max(3, numbers / 10)
    if evident and signs >= numbers / 20:
        return Style.UDC
    if 2 * (long + zero + three) >= numbers:
        if evident or asked or (zero and numbers >= _MANY and not _are_counted_off(tree)):
            return Style.DEWEY if short <= 1 + numbers / 10 else Style.UDC
        return None
    if evident:
        return Style.UDC
    if 2 * outline >= numbers:
        return Style.OUTLINE if asked or numbers >= _MANY else None
    return Style.UDC if asked and not _are_counted_off(tree) else None


def written(topic: TopicNode) -> str:
    return topic.notation or topic.name


def _shape(topic: TopicNode) -> list[str]:
    """A short number that is a notation is a broad class. One that is only a name may have lost its zeros."""
    found = None if topic.retired_at else _SHAPES.match(written(topic))
    if not (found and found.lastgroup):
        return []
    return ["broad" if found.lastgroup == "short" and topic.notation else found.lastgroup]


def _stem(topic: TopicNode) -> list[int]:
    found = None if topic.retired_at else re.match(r"\d{1,3}\b", written(topic), re.ASCII)
    return [int(found[0])] if found else []


def _are_counted_off(tree: TopicTree) -> bool:
    """As 001 to 150 are. Dewey has few gaps too, but it goes up to 999."""
    stems = [stem for stem, topics in tree.index(_stem).items() if topics]
    return max(stems) < 900 and len(stems) >= 0.9 * (max(stems) - min(stems) + 1)


def is_bare(topic: TopicNode) -> bool:
    """It has no more than a number: no caption, and no vocabulary behind it."""
    return not topic.uri and topic.name == topic.notation


def respelled(subject: Subject, tree: TopicTree, style: Style) -> Subject:
    """A record's class number in its proper spelling, unless a topic of the scheme is spelled as the record has it."""
    number = decimal_numbers.read(subject.name, style)
    if number is None or number.rest or subject.uri:
        return subject
    digits = number.digits
    if style == Style.DEWEY and number.is_short and subject.name.isdigit() and not subject.notation:
        digits = digits.zfill(3)
    spelled = [*tree.named(subject.name), *tree.with_notation(subject.name)]
    if digits == subject.name or any(not (topic.retired_at or is_bare(topic)) for topic in spelled):
        return subject
    return replace(subject, name=digits, notation=digits)


def exported_name(topic: TopicNode, tree: TopicTree, style: Style | None) -> str:
    """A number says its own place, so it needs no path. Empty for any other topic."""
    number = decimal_numbers.read(topic.name, style) if style and not topic.uri else None
    if number is None or tree.is_ambiguous(topic.name):
        return ""
    is_broad = style == Style.DEWEY and number.is_short and is_bare(topic)
    if is_broad:
        return decimal_numbers.broad_spelling(number.digits)
    above = tree.lineage(topic.pk)[:-1]
    return topic.name if all(number.digits.startswith(one.notation or one.name) for one in above) else ""
