import io

import pytest

from library.formats import xml
from library.formats.record import FormatError

READERS = [xml.parse, lambda data: list(xml.elements(io.BytesIO(data), "a"))]


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize("declaration", ['[<!ENTITY e SYSTEM "{text}">]', 'SYSTEM "{dtd}"'])
def test_outside_entities_are_never_loaded(tmp_path, read, declaration):
    (tmp_path / "text").write_text("private")
    (tmp_path / "dtd").write_text('<!ENTITY e "private">')
    declaration = declaration.format(text=tmp_path / "text", dtd=tmp_path / "dtd")
    with pytest.raises(FormatError, match="never loaded"):
        read(f"<!DOCTYPE a {declaration}><a>&e;</a>".encode())


@pytest.mark.parametrize("read", READERS)
def test_entities_that_multiply_and_deep_nesting_are_refused(read):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for data in (f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e9;</a>', "<a>" * 5000 + "</a>" * 5000):
        with pytest.raises(FormatError):
            read(data.encode())


def test_elements_come_whole_and_earlier_ones_are_forgotten():
    data = b"<all>" + b"<wrap><a>1<a>2</a></a></wrap>" * 50 + b"</all>"
    seen = [
        ("".join(element.itertext()), element.getroottree().getroot().index(element.getparent()))
        for element in xml.elements(io.BytesIO(data), "a")
    ]
    assert seen == [("12", 0)] + [("12", 1)] * 49
