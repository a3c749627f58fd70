"""Whether bytes are sound UTF-8."""


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def is_damaged_utf8(data: bytes) -> bool:
    """Whether it has wrong bytes, but at least as many sound accented letters."""
    text = data.decode("utf-8", "ignore")
    damaged, accented = len(data) - len(text.encode()), len(text) - len(text.encode("ascii", "ignore"))
    return 0 < damaged <= accented
