import re
from html import unescape

import pytest
from django.template.loader import render_to_string

from library.admin.shell import inputs
from library.services.base.errors import LibraryError
from library.services.topics.schemes import create_scheme

pytestmark = pytest.mark.django_db


def tabs(request, **context):
    html = render_to_string("library/parts/scheme_tabs.html", {"request": request, **context})
    return [(unescape(url), bool(current)) for url, current in re.findall(r'href="(.*?)"( aria-current)?', html)]


def test_a_library_with_one_scheme_has_no_tabs(rf):
    assert render_to_string("library/parts/scheme_tabs.html", {"request": rf.get("/topics/")}).strip() == ""


def test_tabs_keep_the_parameters_that_make_sense_in_another_scheme(rf):
    create_scheme("ddc", "Dewey")
    request = rf.get("/topics/?scheme=ddc&language=tr&page=3&topic=7&sort=name")

    assert tabs(request, drop="sort") == [("/topics/?language=tr", False), ("/topics/?language=tr&scheme=ddc", True)]
    assert tabs(rf.get("/topics/4/"), address="/topics/") == [("/topics/", True), ("/topics/?scheme=ddc", False)]


def test_a_page_takes_its_scheme_from_the_form_or_the_address(rf):
    dewey = create_scheme("ddc", "Dewey")

    assert inputs.scheme(rf.get("/")).is_main
    assert inputs.scheme(rf.get("/?scheme=DDC")) == inputs.scheme(rf.post("/", {"scheme": "ddc"})) == dewey
    with pytest.raises(LibraryError, match=r"no scheme “udc”. The schemes: main, ddc\."):
        inputs.scheme(rf.get("/?scheme=udc"))
