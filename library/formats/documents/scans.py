"""What can be told of a picture without reading it: how much print it holds, and how askew its lines are."""

import re

from PIL import Image, ImageChops, ImageFilter, ImageStat

RESOLUTION = 100  # dots an inch, at which `letters_in` is given its picture
_STRIP = 50  # dots: so narrow that a line which is askew stays apart from the next
# In a strip, a row of dots is clear (0), has a few strokes (1) or has many (2). Print is a series of lines, with
# clear rows between them.
_LINE = re.compile(b"\1{0,6}\2[\1\2]{1,20}\2\1{0,6}")
_PARAGRAPH = re.compile(b"(?<=\0)(?:%s\0{1,40}){2,}" % _LINE.pattern)
_SKEW_SIZE = 700
_MOST_SKEW = 16  # degrees


def letters_in(picture: Image.Image) -> float:
    """Roughly how many letters a grey picture shows in lines, upright or on its side. Photographs give few."""
    return max(_letters_across(picture), _letters_across(picture.transpose(Image.Transpose.ROTATE_90)))


def _letters_across(picture: Image.Image) -> float:
    strips = max(1, picture.width // _STRIP)
    strokes = _strokes(picture).resize((strips, picture.height), Image.Resampling.BOX)
    rows = strokes.point(lambda share: (share > 20) + (share > 45)).transpose(Image.Transpose.TRANSPOSE).tobytes()
    lines = (line for paragraph in _PARAGRAPH.findall(rows) for line in _LINE.findall(paragraph))
    return sum(_STRIP / max(7, 0.8 * len(line)) for line in lines)


def _strokes(picture: Image.Image) -> Image.Image:
    """White where the picture changes sharply from left to right, whatever the colour of its paper."""
    return ImageChops.difference(picture, ImageChops.offset(picture, 1, 0)).point(lambda change: 255 * (change > 32))


def straightened(page: Image.Image) -> Image.Image:
    """A grey page with its lines level. Tesseract shuffles the lines of a page that is a few degrees askew."""
    small = _strokes(page.reduce(max(1, max(page.size) // _SKEW_SIZE))).filter(ImageFilter.BoxBlur(1))

    def sharpness(angle: float) -> float:
        rows = small.rotate(angle).resize((1, small.height), Image.Resampling.BOX)
        return ImageStat.Stat(ImageChops.difference(rows, ImageChops.offset(rows, 0, 2))).sum2[0]

    rough = max(sorted(range(-_MOST_SKEW, _MOST_SKEW + 1), key=abs), key=sharpness)
    angle = max((rough + step / 5 for step in (0, -1, 1, -2, 2, -3, 3)), key=sharpness)
    if abs(angle) < 0.5 or sharpness(angle) < 1.3 * sharpness(0):
        return page
    paper = ImageStat.Stat(page).median[0]
    return page.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=paper)
