"""The options that choose a method and its settings, for the commands that train."""

from argparse import ArgumentTypeError
from collections.abc import Mapping
from typing import Any

import orjson
from django.core.management import CommandParser

from classifier.methods import METHODS


def add_method_arguments(parser: CommandParser, *, default_is: str) -> None:
    parser.add_argument("--method", choices=list(METHODS), default="", help=f"default: {default_is}")
    parser.add_argument("--preprocessing", help="for doc2vec methods: original, clean, lemma or clean-lemma")
    add_option_arguments(parser)


def add_option_arguments(parser: CommandParser) -> None:
    parser.add_argument("--keywords", type=_value, metavar="T", help="for the keywords method: a number, or all")
    parser.add_argument(
        "--option",
        type=_pair,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="another of its settings",
    )


def method_options(options: Mapping[str, Any]) -> dict[str, Any]:
    named = {name: options[name] for name in ("preprocessing", "keywords") if options.get(name) is not None}
    return named | dict(options["option"])


def _pair(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write it as NAME=VALUE")
    return name, _value(value)


def _value(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return text
