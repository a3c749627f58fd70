"""A JSON object or a spreadsheet's row as a Record, and back."""

import codecs
import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import orjson

from classifier.examples import ClassifierError
from classifier.languages import language_code
from library.formats.encoding import decode
from library.formats.limits import limits
from library.formats.record import FURTHER_FIELDS, MAIN_SLUG, Attachment, FormatError, Record, Subject, as_text
from library.formats.records.columns import BY_SCHEME, IGNORE, SCHEME, fields_for, fold, holds_topics, once_metadata
from library.formats.records.source import MissingFile, ReadOptions, nothing_beside
from library.formats.records.values import further_fields
from library.formats.records.values.dates import date_warning, iso_date, needs_order
from library.formats.records.values.languages import first_language
from library.formats.records.values.lists import split
from library.formats.records.values.topic_details import topic_details, was_corrected, with_details

Entry = tuple[str, Any, str | None]  # a key or heading, its value, and its field

LABEL_SOURCES = ("import", "review", "bulk", "spot_check", "model")
MAX_ID_LENGTH = 255

_SURROGATE = re.compile("[\ud800-\udfff]")
_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d{1,3}")
_OTHER_LANGUAGE = ("other", "others", "diger", "khac")  # as the forms of repositories offer it
_DAY_FIRST = ("tr", "vi")
_DEFAULTS = ReadOptions()


def record_from(
    mapping: Any, options: ReadOptions = _DEFAULTS, beside: Callable[[str], Attachment] = nothing_beside
) -> Record:
    """Read one record, or raise FormatError. `beside` finds the file that it names, if it names one."""
    if not isinstance(mapping, Mapping):
        raise FormatError('A record must be an object, such as {"title": "…", "text": "…"}.')
    keys = tuple(mapping)
    fields = fields_for(keys, options.columns, options.scheme_headings)
    if options.survey:
        options.survey.note(list(mapping), fields, [list(mapping.values())])
    entries = list(zip(mapping, mapping.values(), fields, strict=True))
    day = next((value.strip() for _key, value, field in entries if field == "date" and isinstance(value, str)), "")
    shown = options.order_of_other_dates(day) if day and options.order_of_other_dates else ""
    record = record_of(entries, options.date_order or shown, beside)
    if shown == "mdy" and record.language in _DAY_FIRST and needs_order(day):
        record.earlier["date"] = iso_date(day, "dmy")[0]
    for place, field in once_metadata(keys, fields):
        record.as_metadata.setdefault(field, {})[storable(keys[place])] = storable_json(mapping[keys[place]])
    return record


def record_of(entries: Iterable[Entry], date_order: str, beside: Callable[[str], Attachment]) -> Record:
    """The record of (key, value, field) entries. An entry with no field is metadata."""
    record = Record()
    later: dict[str, tuple[str, Any]] = {}
    by_scheme: dict[str, dict[str, Any]] = {}
    for key, value, field in entries:
        if field is None or (field == "metadata" and not isinstance(value, Mapping) and value is not None):
            record.metadata[storable(key)] = storable_json(value)
        elif field in FURTHER_FIELDS:
            _add_further(record, field, storable(key), storable_json(value))
        elif value is None or field == IGNORE:
            continue
        elif holds_topics(field):
            _add_topics(record, MAIN_SLUG if field == "topics" else field.removeprefix(SCHEME), value, key)
        elif field in BY_SCHEME:
            by_scheme[field] = _by_slug(record, key, value)
        elif field in ("authors", "identifiers"):
            getattr(record, field).extend(filter(None, (_name(item, key) for item in _items(value))))
        elif field in ("access", "embargo_until"):
            _add_access(record, field, storable(key), storable_json(value), date_order)
        elif field == "librarian_keywords":
            record.librarian_keywords += [_name(item, key) for item in _listed(value, field)]
        elif field == "metadata":
            record.metadata.update(storable_json(value))
        elif field == "held_as":
            _set_number(record, _text(value, key).strip())
        elif field in ("file", "further_files", "text_file", "date", "language", "topic_details"):
            later[field] = key, value
        else:
            written = _text(value, key) if field in ("text", "marc") else _text(value, key).strip()
            earlier = getattr(record, field)
            setattr(record, field, "\n\n".join(filter(None, (earlier, written))) if earlier else written)
    # The files come first: once named, they are not imported by themselves even if their record proves bad.
    if "further_files" in later:
        _attach_further(record, *later["further_files"], beside)
    if "file" in later:
        _attach(record, *later["file"], beside)
    if "text_file" in later and record.text:
        record.metadata[later["text_file"][0]] = storable_json(later["text_file"][1])
    elif "text_file" in later:
        record.text = _text_in(*later["text_file"], beside)
    if record.file and record.filename:
        record.file, record.filename = Attachment(record.filename, record.file.open), ""
    if by_scheme:
        _set_schemes(record, by_scheme)
    details = storable_json(later["topic_details"][1]) if "topic_details" in later else None
    record.topics, record.label_source = _label(record.topics, record.label_source, details)
    if "language" in later:
        _set_language(record, *later["language"])
    if "date" in later:
        _set_date(record, *later["date"], date_order)
    _check(record)
    return record


def mapping_from(record: Record) -> dict[str, Any]:
    """What `record_from` reads back as the same record, but for its file. Empty extras are left out."""
    details = topic_details(record)
    schemes = {slug: [topic.name for topic in topics] for slug, topics in record.schemes.items() if topics}
    extras = (
        *("label_source", "authors", "date", "publisher", "identifiers", "abstract", "rights", "metadata"),
        *("access", "embargo_until"),
    )
    return {
        "id": record.id,
        **({"id_source": record.source} if record.source else {}),
        "title": record.title,
        "text": record.text,
        "topics": [topic.name for topic in record.topics],
        **({"schemes": schemes} if schemes else {}),
        "language": record.language,
        **{field: value for field in (*extras, *FURTHER_FIELDS, "marc") if (value := getattr(record, field))},
        **({"librarian_keywords": record.librarian_keywords} if record.librarian_keywords else {}),
        **({"topic_details": details} if details else {}),
        **scheme_extras(record),
        **({"original_file_name": record.filename} if record.filename else {}),
        **({"classmark_id": record.held_as} if record.held_as else {}),
        **({"classmark_check": record.held_check} if record.held_check else {}),
    }


def scheme_extras(record: Record) -> dict[str, Any]:
    """What an export writes beside the names of the further schemes' topics, and the headings that wait."""
    if not (record.schemes or record.unknown_headings):
        return {}
    labels = {
        slug: Record(topics=topics, label_source=record.scheme_sources.get(slug, ""))
        for slug, topics in record.schemes.items()
        if topics
    }
    extras: dict[str, dict[str, Any]] = {
        "scheme_sources": {slug: label.label_source for slug, label in labels.items() if label.label_source},
        "scheme_details": {slug: details for slug, label in labels.items() if (details := topic_details(label))},
        "unknown_headings": {slug: list(map(_written, own)) for slug, own in record.unknown_headings.items() if own},
    }
    return {name: by_slug for name, by_slug in extras.items() if by_slug}


def _written(heading: Subject) -> str | dict[str, str]:
    if not (heading.uri or heading.notation):
        return heading.name
    return {"name": heading.name, "uri": heading.uri, "notation": heading.notation}


def json_object(written: Any) -> dict[str, Any] | None:
    """The object in a table's cell or a form's field, if that is what it holds."""
    if isinstance(written, str) and written.startswith("{"):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(written)
    return None


def storable(text: str) -> str:
    """Text that PostgreSQL accepts: no NUL, and no half of a surrogate pair."""
    if "\0" in text:
        text = text.replace("\0", "")
    if not text.isascii():
        try:
            text.encode("utf-16")  # several times faster than searching
        except UnicodeEncodeError:
            return _SURROGATE.sub("\ufffd", text)
    return text


def storable_json(value: Any, depth: int = 0) -> Any:
    if depth > 2:
        limits().check("max_nesting", depth, "The record's nesting")
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, Mapping):
        return {storable(key): storable_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [storable_json(item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    # PostgreSQL gives 6e23 back as a whole number, which is too long to be written as JSON again.
    if isinstance(value, int | float) and not -(2**63) <= value < 2**63:
        return str(value)
    return value


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _listed(value: Any, field: str) -> list[Any]:
    return split(value, field) if isinstance(value, str) else _items(value)


def _text(value: Any, key: str) -> str:
    if isinstance(value, str):
        return storable(value)
    if value is None:
        return ""
    if isinstance(value, float):
        if abs(value) > 2**53:  # its last digits are lost, so two ids could pass for one
            raise FormatError(f"“{storable(key)}” is too long a number to be read exactly. Write it in quotes.")
        # Data frames write a missing value as NaN, and 7 as 7.0.
        return "" if math.isnan(value) else str(int(value) if value.is_integer() else value)
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return storable("\n".join(value))
    kind = "a list" if isinstance(value, list) else "an object" if isinstance(value, Mapping) else repr(value)
    raise FormatError(f"“{storable(key)}” must be text, but is {kind}.")


def _name(value: Any, key: str) -> str:
    if isinstance(value, Mapping) and "name" in value:
        value = value["name"]
    elif isinstance(value, Mapping) and key.lower().startswith(("author", "identifier")):
        value = orjson.dumps(storable_json(value)).decode()
    return _text(value, key).strip()


def _subject(value: Any, key: str) -> Subject | None:
    if not isinstance(value, Mapping):
        name = _text(value, key).strip()
        return Subject(name) if name else None
    name, label, uri, notation = (_text(value.get(part), key).strip() for part in ("name", "label", "uri", "notation"))
    if not (name := name or label or uri or notation):
        raise FormatError(f"Each entry of “{storable(key)}” needs a name, a uri or a notation.")
    return Subject(name, uri, notation)


def _subjects(value: Any, key: str) -> list[Subject]:
    return [subject for item in _items(value) if (subject := _subject(item, key))]


def _add_topics(record: Record, slug: str, value: Any, key: str) -> None:
    if subjects := _subjects(value, key):
        (record.topics if slug == MAIN_SLUG else record.schemes.setdefault(slug, [])).extend(subjects)


def _add_further(record: Record, field: str, key: str, given: Any) -> None:
    if (value := further_fields.value_of(field, key, given)) is None or (field == "type" and record.type):
        record.metadata[key] = given
        return
    record.moved.setdefault(field, {})[key] = given
    if field == "type":
        record.type = value
    else:
        setattr(record, field, list({as_text(item): item for item in (*getattr(record, field), *value)}.values()))


def _add_access(record: Record, field: str, key: str, given: Any, date_order: str) -> None:
    if isinstance(given, Mapping | list) or getattr(record, field):
        record.metadata[key] = given  # where `with_access` finds it too
        return
    record.as_metadata.setdefault("access", {})[key] = given
    text = str(given).strip()
    setattr(record, field, iso_date(text, date_order)[0] if date_order and needs_order(text) else text)


def _by_slug(record: Record, key: str, value: Any) -> dict[str, Any]:
    found = value if isinstance(value, Mapping) else json_object(value)
    if found is None:  # a collection may have a column of its own by that name
        record.metadata[storable(key)] = storable_json(value)
        note = "“%(key)s” is not an object with a value for each scheme, so it was only kept as another field."
        record.warnings.append(note % {"key": storable(key)})
    return {slug.strip().lower(): own for slug, own in storable_json(found or {}).items()}


def _set_schemes(record: Record, by_scheme: Mapping[str, Mapping[str, Any]]) -> None:
    for slug, value in by_scheme.get("schemes", {}).items():
        _add_topics(record, slug, value, f"schemes.{slug}")
    for slug, value in by_scheme.get("unknown_headings", {}).items():
        record.unknown_headings[slug] = _subjects(value, "unknown_headings")
    for slug, topics in record.schemes.items():
        stated = _text(by_scheme.get("scheme_sources", {}).get(slug), "scheme_sources").strip()
        record.schemes[slug], source = _label(topics, stated, by_scheme.get("scheme_details", {}).get(slug))
        if source:
            record.scheme_sources[slug] = source


def _label(topics: list[Subject], stated: str, details: Any) -> tuple[list[Subject], str]:
    """One scheme's topics with the details that an export gave them, and how they came."""
    source = next((known for known in LABEL_SOURCES if fold(known) == fold(stated)), "") if stated else ""
    if stated and not source:
        raise FormatError(f"The label_source “{stated[:50]}” is none of: {', '.join(LABEL_SOURCES)}.")
    if details is None:
        return topics, source
    topics = with_details(topics, details)
    return topics, "" if source == "model" and was_corrected(topics, details) else source


def _attach(record: Record, key: str, value: Any, beside: Callable[[str], Attachment]) -> None:
    if name := _text(value, key).strip():
        try:
            record.file = beside(name)
        except MissingFile:
            if not record.text.strip():
                raise
            # With its text at hand, the name only says where the record once came from.
            record.metadata[key] = name
            record.warnings.append(
                f"The file “{name[:200]}” did not come with this record, so only its text was taken."
            )


def _attach_further(record: Record, key: str, value: Any, beside: Callable[[str], Attachment]) -> None:
    """Each is a path, or an object with `file` and the `name` that it is to have. In a cell, ";" separates them."""
    missing = []
    for item in _listed(value, "further_files"):
        entry = item if isinstance(item, Mapping) else {"file": item}
        if path := _text(entry.get("file"), key).strip():
            try:
                file = beside(path)
            except MissingFile:
                missing.append(path)
            else:
                record.further_files.append(Attachment(_text(entry.get("name"), key).strip() or file.name, file.open))
        elif isinstance(item, Mapping) and item:
            missing.append(_name(item, key) if "name" in item else "?")
    if missing:
        record.metadata[key] = missing  # by which they can be attached later
        record.warnings.append(f"The further file “{missing[0][:200]}” did not come with this record.")


def _text_in(key: str, value: Any, beside: Callable[[str], Attachment]) -> str:
    if not (name := _name(value, key)):
        return ""
    limit = limits()
    with beside(name).open() as stream:
        data = stream.read(limit.max_text_size + 1)
    limit.check("max_text_size", len(data), f"The file “{name}”")
    # An export marks its text files as UTF-8, and gets them back unchanged.
    return storable(data.decode("utf-8-sig", "replace") if data.startswith(codecs.BOM_UTF8) else decode(data))


def _set_number(record: Record, written: str) -> None:
    if number := re.fullmatch(r"([0-9]{1,18})(?:[.,]0{1,2})?", written):
        record.held_as = int(number[1])
    elif written:
        record.warnings.append(f"The classmark_id “{written[:50]}” is not a document's number, and was not used.")


def _set_language(record: Record, key: str, value: Any) -> None:
    record.language, has_others = _languages_in(written := _text(value, key)[:200])
    if has_others:
        record.warnings.append(f"Only the first language of “{written[:50]}” was taken, since a document has one.")


@lru_cache(maxsize=1024)
def _languages_in(written: str) -> tuple[str, bool]:
    """The first, and whether there are others."""
    first, *others = [
        part for part in re.split(r"[|\n]", written) if part.strip() and fold(part) not in _OTHER_LANGUAGE
    ] or [""]
    try:
        code = language_code(first)
    except ClassifierError as error:
        raise FormatError(str(error)) from None
    return code, first_language([*re.split(r"[,;/]|-(?=[^\W\d]{5})", first)[1:], *others]) not in ("", code)


def _set_date(record: Record, key: str, value: Any, order: str) -> None:
    if written := _text(value, key).strip():
        usual = "dmy" if record.language in _DAY_FIRST else ""
        record.date, whole = iso_date(written, order or usual)
        if not whole:
            record.metadata[key] = written
            record.warnings.append(date_warning(written, record.date))


def _check(record: Record) -> None:
    record.id = record.id or None
    for name, value in (("id", record.id or ""), ("id_source", record.source)):
        if len(value) > MAX_ID_LENGTH:
            raise FormatError(f"The {name} is longer than {MAX_ID_LENGTH} characters. Shorten it.")
    if record.id and _ROUNDED_NUMBER.fullmatch(record.id):
        raise FormatError(
            f"The id “{record.id}” is a long number that a spreadsheet has rounded, so its last digits are lost. "
            "Take the ids from their source again, into a column that is formatted as text."
        )
    if not (
        record.title or record.filename or record.abstract or record.file or (record.text and not record.text.isspace())
    ):
        raise FormatError("The record has no title, text or file. Give it at least one of them.")
