"""Notes that a model or the keyword profiles are out of date. The schedule reads them, and asks for the work."""

from collections.abc import Iterable

from library.models import MAIN, LabelChange, ProfileChange, bulk


def labels_changed(languages: Iterable[str], scheme_id: int = MAIN) -> None:
    """Note that the confirmed documents of these languages are no longer what their models learned from."""
    changed = set(languages)
    bulk.insert([LabelChange(scheme_id=scheme_id, language=language) for language in changed if language])
    profiles_changed(changed)


def profiles_changed(languages: Iterable[str]) -> None:
    bulk.insert([ProfileChange(language=language) for language in set(languages) if language])
