"""Rows a batch at a time, so that a batch of books takes no more memory than one of titles."""

from collections.abc import Iterable, Iterator

import orjson

from library.formats.record import Row


def in_batches(rows: Iterable[Row], most_rows: int, most_files: int, most_characters: int) -> Iterator[list[Row]]:
    batch: list[Row] = []
    files = characters = 0
    for row in rows:
        batch.append(row)
        if record := row.record:
            files += (record.file is not None) + len(record.further_files)
            characters += len(record.text) + len(record.marc) + len(record.abstract) + len(record.title)
            characters += len(orjson.dumps(record.metadata)) if record.metadata else 0
        if len(batch) == most_rows or files >= most_files or characters >= most_characters:
            yield batch
            batch, files, characters = [], 0, 0
    if batch:
        yield batch
