"""Checks for a method's options, which come as text from a command line and as JSON from the API."""

from collections.abc import Collection
from typing import Any

from classifier.examples import ClassifierError


def choose(options: dict[str, Any], name: str, choices: Collection[str]) -> None:
    if not isinstance(options[name], str) or options[name] not in choices:
        raise ClassifierError(f"The option {name} must be one of {', '.join(choices)}, not “{options[name]}”.")


def count(options: dict[str, Any], name: str, most: int, least: int = 1, besides: str = "") -> None:
    """Make the option a whole number in the range, unless it is the word `besides`."""
    written = str(options[name])
    if besides and written == besides:
        return
    if not (written.isdecimal() and len(written) < 12 and least <= int(written) <= most):
        raise ClassifierError(
            f"The option {name} must be a whole number from {least} to {most:,} or “{besides}”, not “{written[:40]}”."
            if besides
            else f"The option {name} must be a whole number from {least} to {most:,}, not “{written[:40]}”."
        )
    options[name] = int(written)
