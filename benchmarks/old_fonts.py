"""Vietnamese articles typed in TCVN3 and VNI: how many words come back, and is any sound text changed?"""

import unicodedata
from collections.abc import Callable

from benchmarks import corpora
from classifier.languages import from_legacy_fonts, vietnamese_fonts

ARTICLES = 300
_TCVN3 = {chr(meant): chr(code) for code, meant in vietnamese_fonts.TCVN3.items() if code < 256}
_VNI = {meant: sign for sign, meant in vietnamese_fonts.VNI_SIGNS.items()} | {"í": "í", "ì": "ì"}


def in_tcvn3(letter: str) -> str:
    return _TCVN3.get(letter) or _TCVN3.get(letter.lower(), letter)


def in_vni(letter: str) -> str:
    base, *marks = unicodedata.normalize("NFD", letter.lower())
    if "\u031b" in marks:
        base = _VNI[unicodedata.normalize("NFC", base + "\u031b")]
    rest = "".join(sorted(set(marks) - {"\u031b"}, key=lambda mark: mark not in "\u0302\u0306"))
    typed = _VNI.get(letter.lower()) or base + _VNI.get(rest, rest)
    return typed.upper() if letter.isupper() else typed


def share_right(texts: list[str], typed: Callable[[str], str], every: int) -> float:
    """With one paragraph in `every` in the old font. TCVN3 does not record which toned letters are capitals."""
    right = words = 0
    for text in texts:
        lines = ["".join(map(typed, line)) if n % every == 0 else line for n, line in enumerate(text.split("\n"))]
        meant = text.lower().split()
        right += sum(map(str.__eq__, meant, from_legacy_fonts("\n".join(lines)).lower().split()))
        words += len(meant)
    return right / words


def main() -> None:
    held = {name: [example.text.body for example in corpora.load(name).test] for name in ("phapdien", "ttc3600")}
    laws = held["phapdien"]
    texts = [unicodedata.normalize("NFC", text[:3000]) for text in laws[:: len(laws) // ARTICLES]]
    print("| Font | Words right | Every second paragraph in Unicode |\n|---|--:|--:|")
    for font, typed in (("TCVN3", in_tcvn3), ("VNI", in_vni)):
        print(f"| {font} | {share_right(texts, typed, 1):.2%} | {share_right(texts, typed, 2):.2%} |")
    for name, sound in held.items():
        print(f"{name}: {sum(from_legacy_fonts(text) != text for text in sound)} of {len(sound)} sound texts changed")


if __name__ == "__main__":
    main()
