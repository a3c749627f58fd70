"""Which record a loose file belongs to: by the id in its name or its folder's, or by a name that the record gives."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote
from uuid import UUID

from library.formats.record import Attachment, FormatError
from library.formats.records.values.names import loosely
from library.models import Document
from library.services.files import originals

_WORD = re.compile(r"[^\W_]+")
_PREFIX = re.compile(r"(?i)^(?:https?://(?:dx\.)?(?:doi\.org|hdl\.handle\.net)/|(?:doi|hdl|isbn)[: ] ?|oai:[^:]+:)")
_ISBN = re.compile(r"(?:97[89]-?)?(?:\d-?){9}[\dxX]")
_YEAR = re.compile(r"(?:19|20)\d\d")
_BETWEEN_NAMES = re.compile(r"[;|\n]")
_BEFORE_SUFFIX = re.compile(r"[-_ .(]+")
_DEEPEST = 8  # folders of a path that are compared
_FIELDS = ("id", "external_id", "identifiers", "metadata", "filename", "original_id", "further_files", "fingerprint")


class Match(NamedTuple):
    documents: set[int]
    is_supplement: bool = False  # named after another file, as 17_appendix.pdf is after 17.pdf


def matches(files: Mapping[str, Attachment], by: str, source: str, tick: Callable[[], None]) -> dict[str, Match]:
    """For each file's path. `by` is one of `import_options.ATTACH_BY`."""
    paths = {path: PurePosixPath(path) for path in files}
    if by == "number":
        return _by_number(paths)
    index = _Index(list(paths.values()), source, tick)
    if by == "folder":
        return {key: Match(index.with_id(path.parent.name)) for key, path in paths.items()}
    found = {}
    for key, path in paths.items():
        tick()
        by_id = set() if by == "name" else index.with_id(path.name) or index.with_id(path.stem)
        by_name = set() if by == "id" else index.naming(path, files[key])
        found[key] = Match((by_id & by_name or by_id | by_name) if by_id else by_name)
    _add_supplements(found, paths)
    if by == "auto":
        _add_folders(found, paths, index)
    for key, path in paths.items():
        if by != "id" and not found[key].documents:
            found[key] = Match(index.holding(path, files[key]))
    return found


def _by_number(paths: Mapping[str, PurePosixPath]) -> dict[str, Match]:
    numbers = {key: int(path.stem) for key, path in paths.items() if re.fullmatch("[0-9]{1,18}", path.stem)}
    held = set(Document.objects.live().filter(pk__in_array=list(numbers.values())).values_list("id", flat=True))
    found = {key: Match({numbers.get(key, 0)} & held) for key in paths}
    _add_supplements(found, paths)
    return found


def _add_supplements(found: dict[str, Match], paths: Mapping[str, PurePosixPath]) -> None:
    """Only beside the file that it is named after: alone, 2019_report.pdf says nothing of record 2019."""
    mains = {(path.parent, loosely(path.stem)): own for key, path in paths.items() if (own := found[key].documents)}
    for key, path in paths.items():
        if not found[key].documents:
            starts = [(path.parent, loosely(path.stem[: gap.start()])) for gap in _BEFORE_SUFFIX.finditer(path.stem)]
            if start := next((one for one in reversed(starts) if one in mains), None):
                found[key] = Match(mains[start], is_supplement=True)


def _add_folders(found: dict[str, Match], paths: Mapping[str, PurePosixPath], index: "_Index") -> None:
    """A folder that holds other records' files may only be the third box of scans, and no record's."""
    owners = {path.parent: index.with_id(path.parent.name) for path in paths.values()}
    owners = {folder: own for folder, own in owners.items() if own and not _YEAR.fullmatch(folder.name)}
    within = {key: path.parent for key, path in paths.items() if path.parent in owners}
    disputed = {folder for key, folder in within.items() if (own := found[key].documents) and not own & owners[folder]}
    for key, folder in within.items():
        own = found[key].documents
        if own:
            found[key] = found[key]._replace(documents=own & owners[folder] or own | owners[folder])
        elif folder not in disputed:
            found[key] = Match(owners[folder], is_supplement=True)


def _key(written: str) -> str:
    """What an id has in common with a file name for it, which cannot hold its slashes and may be padded with zeros."""
    bare = _PREFIX.sub("", written.strip())
    words = [bare.replace("-", "").lower()] if _ISBN.fullmatch(bare) else _WORD.findall(loosely(bare))
    return "-".join(word.lstrip("0") or "0" for word in words)


class _Index:
    """One pass over the catalogue, which keeps only what these files may mean."""

    def __init__(self, paths: list[PurePosixPath], source: str, tick: Callable[[], None]) -> None:
        self._keys = {_key(part) for path in paths for part in (path.name, path.stem, path.parent.name)} - {""}
        self._names = {loosely(part) for path in paths for part in (path.name, path.stem)}
        self._endings = tuple({path.suffix.lower() for path in paths if path.suffix})
        self._ids: dict[str, dict[int, str]] = defaultdict(dict)
        self._identifiers: dict[str, set[int]] = defaultdict(set)
        self._named: dict[str, set[int]] = defaultdict(set)  # by each tail of a path that a record gives
        self._holders: dict[str, set[int]] = defaultdict(set)  # by the name of a file that it has
        # By that name and its SHA-256: all that have it, and those that were not made from it but given it later.
        self._same: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._given: dict[tuple[str, str], set[int]] = defaultdict(set)
        documents = Document.objects.live().filter(**{"source": source} if source else {}).order_by("id")
        last = 0
        while rows := list(documents.filter(pk__gt=last).values(*_FIELDS)[:5000]):
            tick()
            last = rows[-1]["id"]
            for row in rows:
                self._note(row)

    def _note(self, row: Mapping[str, Any]) -> None:
        number, main = row["id"], row["original_id"]
        if row["external_id"] and (key := _key(row["external_id"])) in self._keys:
            self._ids[key][number] = row["external_id"]
        for key in self._keys.intersection(map(_key, row["identifiers"])):
            self._identifiers[key].add(number)
        stated = [*self._file_names([row["identifiers"], row["metadata"]]), *([] if main else [row["filename"]])]
        for path in filter(None, stated):
            path = loosely(path).replace("\\", "/")
            for tail in _tails(path) if path.rpartition("/")[2] in self._names else ():
                self._named[tail].add(number)
        for file in [{"name": row["filename"], "sha256": main}, *row["further_files"]] if main else ():
            if (name := loosely(file["name"])) in self._names:
                self._holders[name].add(number)
                self._same[name, file["sha256"]].add(number)
                if row["fingerprint"] != UUID(file["sha256"][:32]):
                    self._given[name, file["sha256"]].add(number)

    def _file_names(self, value: Any) -> Iterator[str]:
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from self._file_names(item)
        elif isinstance(value, str) and "." in value:
            for part in map(str.strip, _BETWEEN_NAMES.split(value)):
                name = unquote(part.partition("?")[0]) if "://" in part else part
                if name.lower().endswith(self._endings):
                    yield name

    def with_id(self, written: str) -> set[int]:
        """An id as it is written, else one that only differs in form, else an ISBN, a DOI or the like."""
        ids = self._ids.get(key := _key(written), {})
        exact = {number for number, own in ids.items() if own == written}
        return exact or set(ids) or self._identifiers.get(key, set())

    def naming(self, path: PurePosixPath, file: Attachment) -> set[int]:
        """The records that were given this very file before, or else those whose paths for it agree furthest."""
        name = loosely(path.name)
        tails = [*_tails(loosely(str(path))), loosely(path.stem)]
        named = next((self._named[tail] for tail in tails if tail in self._named), set())
        # Each record's folder may hold the same licence, so there the bytes tell nothing.
        if name in self._holders and (named or not self.with_id(path.parent.name)):
            return self._given.get((name, _checksum(file)), named)
        return named

    def holding(self, path: PurePosixPath, file: Attachment) -> set[int]:
        """The documents that have this file, or else one of its name."""
        if (name := loosely(path.name)) not in self._holders:
            return set()
        return self._same.get((name, _checksum(file)), self._holders[name])


def _checksum(file: Attachment) -> str:
    with suppress(FormatError):  # the report says so when its turn comes
        return originals.store(file, dry_run=True).sha256
    return ""


def _tails(path: str) -> list[str]:
    """The longest first: a/b.pdf, b.pdf."""
    parts = path.split("/")[-_DEEPEST:]
    return ["/".join(parts[start:]) for start in range(len(parts))]
