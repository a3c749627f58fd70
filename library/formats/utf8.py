"""Whether bytes are sound UTF-8."""

from library.formats.record import FormatError


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def refuse_damaged_utf8(data: bytes) -> None:
    """Read in a code page, as one wrong byte would have it, every accented letter would be garbled."""
    text = data.decode("utf-8", "ignore")
    damaged, accented = len(data) - len(text.encode()), len(text) - len(text.encode("ascii", "ignore"))
    if 0 < damaged <= accented:
        raise FormatError(
            "The file is UTF-8 with damaged bytes, or mixes encodings. "
            "Save it again as UTF-8, or state its encoding for this import."
        )
