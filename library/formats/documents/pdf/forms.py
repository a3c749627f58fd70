"""What was typed into a PDF's form, or onto its page. It is no part of the page's own text."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial

import pypdfium2 as pdfium
from pypdfium2 import raw

_WITH_WORDS = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13
_LINE_HEIGHT = 20  # points: a label stands no lower than this below the top of its field


def with_entries(page: pdfium.PdfPage, layer: pdfium.PdfTextPage, text: str) -> str:
    """The page's text with each entry after the line that stands beside it or above it."""
    entries = sorted(_entries(page), key=lambda entry: (-round(entry[0] / 4), entry[1]))
    if not entries:
        return text
    lines = text.split("\n")
    starts = [
        0,
        *(index + 1 for index in range(layer.count_chars() - 1) if raw.FPDFText_GetUnicode(layer, index) == 10),
    ]
    heights = [layer.get_charbox(start, loose=True)[1] for start in starts[: len(lines)] if text]
    for top, _left, words in entries:
        above = [(height, -number) for number, height in enumerate(heights) if height > top - _LINE_HEIGHT]
        place = -min(above)[1] if above else 0
        lines[place] = f"{lines[place].rstrip()}\n{words}"
    return "\n".join(lines)


def _entries(page: pdfium.PdfPage) -> Iterator[tuple[float, float, str]]:
    """The top, the left and the words of each."""
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        try:
            if words := _words(page.formenv, annotation).strip():
                box = raw.FS_RECTF()
                raw.FPDFAnnot_GetRect(annotation, box)
                yield max(box.top, box.bottom), box.left, words
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _words(form: pdfium.PdfFormEnv | None, annotation: raw.FPDF_ANNOTATION) -> str:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind not in (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_WIDGET) or raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
        return ""
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
    if not form or raw.FPDFAnnot_GetFormFieldType(form, annotation) not in _WITH_WORDS:
        return ""
    if raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD:
        return ""
    # A list stores its choice as a code, and shows a label.
    options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
    chosen = [number for number in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, number)]
    labels = [_string(partial(raw.FPDFAnnot_GetOptionLabel, form, annotation, number)) for number in chosen]
    return ", ".join(labels) or _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, annotation))


def _string(fetch: Callable[..., int]) -> str:
    size = fetch(None, 0)
    buffer = ctypes.create_string_buffer(size)
    fetch(ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "ignore")
