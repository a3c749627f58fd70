"""The `classmark` command: Django's commands, with the data folder and the database made ready first."""

import ast
import os
import sys
import warnings
from pathlib import Path

from library.machine import home
from library.machine.release import release

_ROOT = Path(__file__).parents[2]

# These neither start the database nor make a data folder.
_STANDALONE = {"evaluate", "check", "compilemessages", "makemessages", "makemigrations", "spectacular"}
_EXTERNAL_SERVICES = ("DATABASE_URL", "CELERY_BROKER_URL", "CLASSMARK_S3_BUCKET")


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    try:
        if not arguments or arguments[0] in ("-h", "--help"):
            print(_overview())
        elif arguments[0] in ("--version", "version"):
            print(release())
        else:
            _run(arguments[0], arguments[1:])
    except home.StartError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as in `classmark classify ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)


def _run(name: str, arguments: list[str]) -> None:
    # The work is spread over processes; a pool of threads in each would only fight for the same cores.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")

    from django.core.management import get_commands, load_command_class

    from library.machine import logs, outages
    from library.site import startup

    needs_library = name not in _STANDALONE and not {"-h", "--help"} & set(arguments)
    if needs_library:
        _choose_library(name, arguments)
    startup.set_up_django()
    if name not in get_commands():
        sys.exit(f"Unknown command: {name}\n\n{_overview()}")
    command = load_command_class(get_commands()[name], name)
    if needs_library:
        # A mistyped option is reported before anything is made or started.
        command._called_from_command_line = True  # type: ignore[attr-defined]
        command.create_parser("classmark", name).parse_args(arguments)
    warnings.filterwarnings("ignore", "Got an error checking a consistent migration history")
    try:
        if needs_library:
            startup.open_library()
        command.run_from_argv(["classmark", name, *arguments])
    except Exception as error:
        if not outages.is_outage(error) or isinstance(error, BrokenPipeError):
            raise
        cause = outages.explain(error)
        sys.exit(cause if cause == str(error) else f"{cause} ({logs.describe(error)})")


def _choose_library(name: str, arguments: list[str]) -> None:
    """The demo is a library of its own, in a folder of its own, so that it never mixes with a real one."""
    folder = home.locate()
    demo = folder / home.DEMO
    if name == "serve" and "--demo" in arguments:
        _use_demo(demo)
    elif name not in ("serve", "restore") and _is_only_library(demo):
        print(f"Using the running demo in {demo}.", file=sys.stderr)
        _use_demo(demo)


def _use_demo(demo: Path) -> None:
    # The demo must not import the real library's watched folder, or write to its folder of backups.
    for variable in list(os.environ):
        if variable.startswith((*_EXTERNAL_SERVICES, "CLASSMARK_WATCH_", "CLASSMARK_BACKUP")):
            del os.environ[variable]
    os.environ["CLASSMARK_HOME"] = str(demo)


def _is_only_library(demo: Path) -> bool:
    has_real = home.holds_library(demo.parent) or any(os.environ.get(name) for name in _EXTERNAL_SERVICES)
    return not has_real and home.is_served(demo)


def _overview() -> str:
    files = [*_ROOT.glob("workers/management/commands/[!_]*.py")]
    files += _ROOT.glob("library/management/commands/[!_]*.py")
    commands = [f"  {file.stem:<18}{_summary(file)}" for file in sorted(files, key=lambda file: file.stem)]
    return "\n".join(
        [
            "usage: classmark COMMAND [options]",
            "",
            "An electronic library that files documents by topic. Begin with: classmark serve --demo",
            "",
            *commands,
            "",
            "`classmark COMMAND --help` describes a command. Django's commands, such as `shell`, work too.",
            f"The data folder is {home.locate()}; set CLASSMARK_HOME to use another.",
        ]
    )


def _summary(file: Path) -> str:
    """The first sentence of a command's `help`, read from its source because importing it is slow."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        match node:
            case ast.Assign(targets=[ast.Name(id="help")], value=ast.Constant(value=str(text))):
                return " ".join(text.split()).split(". ")[0].removesuffix(".")
    return ""
