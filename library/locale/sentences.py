"""Finds the messages that the source writes without marking them, so that the catalogues take them in too.

The classifier and the file readers know no Django, and workers store what they say in English. Any text there that
reads as a sentence is taken for a message, so none can be forgotten. `stored` translates them when they are shown.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

SOURCES = (
    "classifier",
    "library/formats",
    "library/services",
    "library/machine/bucket.py",
    "library/machine/storage.py",
)
# Their sentences are only for commands, the log or the API's schema.
_NEVER_ON_A_PAGE = {
    f"library/services/{name}.py"
    for name in ("search/document_filters", "demo", "training/scoring", "filing/warming", "intake/watch")
}
# Calls whose texts are marked already, or are for the log or a programmer.
_PASSED_OVER = re.compile(r"_|n?p?gettext\w*|logger\.\w+|ValueError|RuntimeError|TypeError")
# It opens as a sentence does, as in "The file" or "Reading the documents", or it has words and ends as one.
_SENTENCE = re.compile(r"[A-Z][a-z']+ (?:[A-Z]+ )?[a-z].*|.* [a-z]{2,}\b.*\.", re.DOTALL)
# They look like sentences, but are names, MARC's fixed terms and the encoder's trial text.
_NOT_MESSAGES = {
    *("Apple iWork", "Web of Science", "A trial."),
    *("No online access", "Online access with authorization", "Unrestricted online access"),
}


def in_checkout(checkout: Path) -> Iterator[str]:
    for source in map(checkout.joinpath, SOURCES):
        for path in sorted(source.rglob("*.py")) if source.is_dir() else [source]:
            if path.relative_to(checkout).as_posix() not in _NEVER_ON_A_PAGE:
                yield from in_code(ast.parse(path.read_bytes()))


def in_code(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Expr(value=ast.Constant()):  # a docstring
            return
        case ast.Call(func=called) if _PASSED_OVER.fullmatch(ast.unparse(called)):
            return
        case ast.Constant(value=str(text)):
            pass
        case ast.JoinedStr():
            text = _with_placeholders(node)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from in_code(child)
            return
    if _SENTENCE.fullmatch(text.strip()) and text not in _NOT_MESSAGES:
        yield text.strip()


def _with_placeholders(text: ast.JoinedStr) -> str:
    """f"Row {row.place} has {size:,} cells" gives "Row %(place)s has %(number)s cells"."""
    pieces, names = [], []
    for piece in text.values:
        if isinstance(piece, ast.FormattedValue):
            grouped = piece.format_spec and "," in ast.unparse(piece.format_spec)
            names.append(name := "number" if grouped else _name(piece.value))
            pieces.append(f"%({name}{names.count(name) if names.count(name) > 1 else ''})s")
        else:
            pieces.append(ast.literal_eval(piece).replace("%", "%%"))
    return "".join(pieces)


def _name(value: ast.expr) -> str:
    match value:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name.strip("_").lower()
        case ast.Call(args=[ast.Name() | ast.Attribute() | ast.Subscript() as inner, *_]):
            return _name(inner)
        case ast.Call(func=ast.Attribute(value=inner)) | ast.Subscript(value=inner) | ast.BinOp(left=inner):
            return _name(inner)
        case ast.BoolOp(values=[inner, *_]):
            return _name(inner)
    return "value"
