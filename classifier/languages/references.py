"""Character references, such as &uuml; and &#351;, which texts taken from web pages often keep."""

import html
import re
from html.entities import html5

# Only whole ones: a browser would also find © in "?id=1&copy=2". Some sites escape them twice.
_REFERENCE = re.compile(r"&(?:amp;(?=#?\w{2,8};))?(#\d{2,7};|#[xX][0-9a-fA-F]{2,6};|[a-zA-Z][a-zA-Z0-9]{1,30};)")


def unescaped(text: str) -> str:
    return _REFERENCE.sub(_character, text) if "&" in text else text


def _character(match: re.Match[str]) -> str:
    return html.unescape(f"&{match[1]}") if match[1].startswith("#") else html5.get(match[1], match[0])
