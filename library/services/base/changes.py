"""Notes that a model is out of date. The schedule reads them, and asks for the work."""

from collections.abc import Iterable

from library.models import MAIN, LabelChange, bulk


def labels_changed(languages: Iterable[str], scheme_id: int = MAIN) -> None:
    """Note that the confirmed documents of these languages are no longer what their models learned from."""
    bulk.insert([LabelChange(scheme_id=scheme_id, language=language) for language in set(languages) if language])
