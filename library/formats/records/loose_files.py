"""The files in a folder or ZIP file just as they are: none is read as a list of records."""

import os
import unicodedata
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from library.formats.record import Attachment
from library.formats.records.archives import Archive
from library.formats.records.folders import Folder, Tree, open_file
from library.formats.records.source import Source
from library.formats.records.streams import Budget
from library.formats.records.values.fields import storable


def files_in(path: Path, name: str) -> Iterator[tuple[str, Attachment]]:
    """Each with its path, which begins with `name`. Any other file stands for itself."""
    name = unicodedata.normalize("NFC", storable(name))
    tree: Tree
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where a parent may not be entered)
        tree = Folder(path)
    elif name.lower().endswith(".zip"):
        tree = archive = Archive(Source(name, partial(open_file, path)))
        archive.unpack_within(Budget())
    else:
        yield name, Attachment(name, partial(open_file, path))
        return
    for entry in tree.entries():
        inner = storable(entry.path)
        yield f"{name}/{inner}".strip("/"), Attachment(inner.rpartition("/")[2] or name, entry.open)
