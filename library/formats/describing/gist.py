"""What a long document is about, without its cover, thanks, contents and references."""

from collections.abc import Iterator, Sequence

from library.formats.describing import cues
from library.formats.describing.pages import language_of, language_of_body

OPENING = 24_000  # characters of the text itself that go with an abstract: a paper, or a thesis's first chapter
_MOST_REPEATS = 20
_LONGEST_HEADING = 60
_PARAGRAPH = 200  # characters; no entry in a table of contents has as many


def gist(abstract: str, keywords: Sequence[str], text: str) -> str:
    """The keywords and the abstract, repeated until they weigh as much as the opening that follows them.

    The abstract alone would lose too much. With no abstract to speak for it, the text itself is taken whole.
    """
    summary, main = "".join(f"{part}\n\n" for part in (", ".join(keywords), abstract) if part), main_text(text)
    # A record's abstract may be a translation, which the text's model cannot read.
    if not abstract or len({language_of(abstract), language_of_body(main)} - {""}) > 1:
        return summary + main
    return summary * min(_MOST_REPEATS, 1 + len(main[:OPENING]) // len(summary)) + main[:OPENING]


def main_text(text: str) -> str:
    """From its introduction to its references, as far as headings show them."""
    start, end, has_front = 0, len(text), False
    for place, heading in _headings(text):
        if not start and place < 0.4 * len(text) and cues.INTRODUCTION.match(heading) and _text_follows(text, place):
            start = place
        # The last, since each chapter of a book may have its own.
        elif place > 0.5 * len(text) and cues.REFERENCES.match(heading):
            end = place
        elif not start and cues.FRONT_SECTION.match(heading):
            has_front = True
    # One such heading alone may be a newspaper's, and is no sign of a book or a paper.
    return text[start:end] if sum((has_front, start > 0, end < len(text))) > 1 else text


def _headings(text: str) -> Iterator[tuple[int, str]]:
    place = 0
    for line in text.split("\n"):
        if 4 < len(line) <= _LONGEST_HEADING and not line[0].islower():
            yield place, cues.plain(line.strip())
        place += len(line) + 1


def _text_follows(text: str, heading: int) -> bool:
    """Sentences, where a table of contents has more headings and the numbers of their pages."""
    own, _, following = text[heading : heading + 3 * _PARAGRAPH].partition("\n")
    words = following.split()
    is_listed = (
        own.rstrip()[-1].isdigit() or "...." in following or sum(word[0].isdigit() for word in words) > len(words) / 8
    )
    return not is_listed and sum(word[0].islower() for word in words) > 0.6 * len(words)
