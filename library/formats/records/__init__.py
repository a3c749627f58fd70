"""Collections of records: reading any file or folder, and writing exports."""

from library.formats.records.reading import is_collection, read_rows
from library.formats.records.registry import READERS, WRITERS, format_of
from library.formats.records.source import Gauge, ReadOptions, Source

__all__ = ["READERS", "WRITERS", "Gauge", "ReadOptions", "Source", "format_of", "is_collection", "read_rows"]
