"""Which release of Classmark this is."""

import importlib.metadata


def release() -> str:
    try:
        return importlib.metadata.version("classmark")
    except importlib.metadata.PackageNotFoundError:  # a checkout that was never installed
        return "unknown"
