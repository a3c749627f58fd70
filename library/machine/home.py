"""The data folder, which holds everything: where it is, and making it ready."""

import os
import secrets
from pathlib import Path

import platformdirs

from library.machine import durable, file_locks

# Raise this with any change to the folder's layout or the database's schema, so older versions refuse it.
FORMAT_VERSION = 4

FORMAT_FILE = "classmark-format"
SECRET_KEY_FILE = "secret-key"
SERVE_LOCK = "serve.lock"
FILES = "files"
SCRATCH = "scratch"
DEMO = "demo"
_PREPARE_LOCK = "prepare.lock"


class StartError(Exception):
    """Classmark cannot start. The message gives the cause and the remedy."""


def locate() -> Path:
    if chosen := os.environ.get("CLASSMARK_HOME"):
        return Path(chosen).expanduser().resolve()
    # PostgreSQL does not run as root, and nobody else can enter root's home.
    return Path("/var/lib/classmark") if os.geteuid() == 0 else platformdirs.user_data_path("classmark")


def prepare(folder: Path) -> None:
    """Make the folder and its secret key if they are missing; refuse a folder from a newer version."""
    try:
        _check_format(folder)
        _check_no_clash(folder)
        # Root's database runs as another user, who must be able to pass through. All inside is private.
        durable.make_folder(folder, 0o711 if os.geteuid() == 0 else 0o700)
        with file_locks.acquire(folder / _PREPARE_LOCK):
            for name in (FILES, SCRATCH):
                durable.make_folder(folder / name)
            if read_secret_key(folder) is None:
                _write(folder, SECRET_KEY_FILE, secrets.token_urlsafe(50))
            if _read_format(folder) != FORMAT_VERSION:
                _write(folder, FORMAT_FILE, str(FORMAT_VERSION))
    except OSError as error:
        raise StartError(
            f"Cannot use the data folder {folder}: {error.strerror} ({error.filename or folder}). "
            "Set CLASSMARK_HOME to a folder that you can write to."
        ) from error


def read_secret_key(folder: Path) -> str | None:
    try:
        return (folder / SECRET_KEY_FILE).read_text().strip() or None
    except (FileNotFoundError, NotADirectoryError):
        return None


def holds_library(folder: Path) -> bool:
    return os.path.exists(folder / FORMAT_FILE)  # noqa: PTH110 (Path.exists raises if we may not look)


def is_served(folder: Path) -> bool:
    return os.access(folder / SERVE_LOCK, os.R_OK) and file_locks.is_held(folder / SERVE_LOCK)


def _check_format(folder: Path) -> None:
    found = _read_format(folder)
    if found is not None and found > FORMAT_VERSION:
        raise StartError(
            f"The data folder {folder} was written by a newer Classmark (format {found}; this version reads "
            f"up to {FORMAT_VERSION}). Nothing was changed. Upgrade Classmark to open it."
        )


def _check_no_clash(folder: Path) -> None:
    """Classmark clears out its own folders, so it must never adopt somebody else's of the same name."""
    taken = [name for name in (FILES, SCRATCH, "postgres", SECRET_KEY_FILE) if (folder / name).exists()]
    if taken and not (holds_library(folder) or (folder / _PREPARE_LOCK).exists()):
        raise StartError(
            f"{folder} is no Classmark library, yet already holds “{taken[0]}”, a name that Classmark needs. "
            "Set CLASSMARK_HOME to a new or empty folder."
        )


def _read_format(folder: Path) -> int | None:
    try:
        return int((folder / FORMAT_FILE).read_text())
    except FileNotFoundError:
        return None
    except ValueError:
        raise StartError(
            f"{folder / FORMAT_FILE} does not hold a format number that this version knows. Nothing was "
            "changed. Upgrade Classmark, or restore the folder from a backup."
        ) from None


def _write(folder: Path, name: str, line: str) -> None:
    durable.write_file(folder / name, [f"{line}\n".encode()], folder / SCRATCH)
