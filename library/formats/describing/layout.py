"""The lines of a document's first pages, as readers hand them over."""

from dataclasses import dataclass

FRONT_PAGES = 20  # a thesis may put its abstracts after its contents and lists
FRONT_PARAGRAPHS = 600  # as much, in a file that has no pages of its own


@dataclass(frozen=True, slots=True)
class Box:
    """Where a line is printed, in points from the top left corner of its page."""

    left: float
    top: float
    right: float
    bottom: float
    page_width: float
    page_height: float


@dataclass(frozen=True, slots=True)
class Line:
    """A printed line or, in a word processor's file, a paragraph. Lines come in reading order."""

    text: str  # in Unicode. A paragraph's own line breaks are "\n", and its tabs "\t"
    page: int = 1  # from 1; in a word processor's file, by the page breaks that it records
    size: float = 0  # of most of its letters, in points; in a scan, the line's height; 0 if unknown
    bold: bool = False
    box: Box | None = None  # None for a paragraph
    scanned: bool = False  # read by OCR, so that its size is rough and its weight unknown
    # Only for a paragraph:
    centred: bool = False
    style: str = ""  # "title", "subtitle", "heading", "author", "abstract" or "", whatever the file calls it
    after_gap: bool = False  # an empty paragraph, or another text box, comes before it
    cell: tuple[int, int] | None = None  # in a table: its row, counted through the file, and its column
