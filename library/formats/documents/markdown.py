"""Markdown, as it reads once rendered, with the title, author and date of its front matter."""

import re
from typing import Any

import yaml
from markdown_it import MarkdownIt

from library.formats.documents import html, text
from library.formats.documents.reading import Content, Reading

_FRONT_MATTER = re.compile(r"(?s)---[ \t]*\r?\n(.{,20000}?)\n(?:---|\.\.\.)[ \t]*(?:\r?\n|$)")
_RENDERER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def read(reading: Reading) -> Content:
    front, body = _split(text.read(reading).text.replace("\0", ""))
    root = html.parse(_RENDERER.render(body))
    content = html.text_of(root)
    return Content(
        content,
        titles=[*_strings(front.get("title")), root.xpath("string(//h1)")],
        authors=_strings(front.get("author") or front.get("authors")),
        date="".join(_strings(front.get("date"))[:1]),
    )


def _split(source: str) -> tuple[dict[str, Any], str]:
    match = _FRONT_MATTER.match(source)
    try:
        front = match and yaml.load(match[1], yaml.BaseLoader)  # builds only strings, lists and mappings
    except yaml.YAMLError:
        front = None
    if match and isinstance(front, dict):
        return {key.lower(): value for key, value in front.items()}, source[match.end() :]
    return {}, source


def _strings(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
