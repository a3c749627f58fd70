"""What the XML formats share: telling them apart by their first bytes, and writing text as XML."""

import re

from library.formats.records.text import ascii_start

_ROOT = re.compile(r"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>\s*)*+<([\w.:-]+)", re.S)
_FORBIDDEN = "\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff"
_SPECIAL = re.compile(f'[&<>"\r{_FORBIDDEN}]')
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"}

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def as_ascii(head: bytes) -> str:
    """The ASCII of a file's first bytes, which is all that markup needs, in UTF-16 as in any other."""
    return ascii_start(head).decode("ascii", "ignore")


def root_name(head: bytes) -> str:
    """The root element's name without its prefix, or "" for a file that is not XML."""
    found = _ROOT.match(as_ascii(head))
    return found[1].rpartition(":")[2] if found else ""


def escaped(text: str) -> str:
    """Text for an element or attribute. Control characters that XML cannot hold become spaces."""
    return _SPECIAL.sub(lambda found: _ENTITIES.get(found[0], " "), text)


def writable(text: str) -> str:
    """Without the control characters that XML cannot hold, and that MARC parts its fields with."""
    return re.sub(f"[{_FORBIDDEN}]", " ", text)
