import json
import unicodedata

import pytest

from library.models import Document
from tests.samples import add

URL = "/api/v1/documents/"
FORM = "application/x-www-form-urlencoded"


def test_a_post_without_the_last_slash_is_kept_and_an_unknown_path_is_json(api):
    assert api.post(URL.rstrip("/"), {"text": "Kept."}).status_code == 201
    missing = api.get("/api/v1/nothing")
    assert (missing.status_code, "no such path" in missing.json()["detail"]) == (404, True)


@pytest.mark.parametrize("body", ["title=a%26b%3Dc", '{"title": "a&b=c"}'])
def test_what_curl_sends_by_default_is_read_as_a_form_or_as_json(api, body):
    assert api.post(URL, body, content_type=FORM).json()["title"] == "a&b=c"


@pytest.mark.parametrize(("path", "code"), [("classify", 200), ("imports", 202)])
@pytest.mark.parametrize("media_type", [FORM, "application/json"])
def test_a_list_as_python_writes_it_is_taken(api, path, code, media_type):
    body = json.dumps([{"text": "One.", "title": float("nan")}, {"text": "Two \ud800."}])
    assert api.post(f"/api/v1/{path}/", body, content_type=media_type).status_code == code


def test_an_unknown_media_type_is_refused_with_the_remedy(api):
    assert "application/json" in api.post(URL, "words", content_type="text/plain").json()["detail"]


def test_a_huge_number_in_a_record_does_not_break_the_list(api):
    assert api.post(URL, {"text": "A mole.", "atoms": 6.02e23}).status_code == 201
    assert float(api.get(URL).json()["results"][0]["metadata"]["atoms"]) == 6.02e23


def test_an_id_whose_digits_would_be_lost_is_refused(api):
    response = api.post(URL, {"id": 123456789012345678901231, "title": "One"})
    assert (response.status_code, "in quotes" in response.json()["detail"]) == (400, True)


def test_accents_written_as_separate_marks_make_no_other_document(api):
    for form in ("NFC", "NFD"):
        api.post(URL, json.dumps({"text": unicodedata.normalize(form, "Tiếng Việt")}), content_type="application/json")
    assert Document.objects.count() == 1


def test_a_misspelt_correction_is_refused(api):
    response = api.patch(f"{URL}{add(topics=['Sport']).pk}/", {"topic": "Sport", "revision": 0})
    assert (response.status_code, "Nothing was changed" in response.json()["detail"]) == (400, True)


def test_the_language_filter_takes_any_name_of_a_language(api):
    add(language="tr")
    counts = [api.get(URL, {"language": name}).json()["count"] for name in ("TR", "tr-TR", "Türkçe", "en", "??")]
    assert counts == [1, 1, 1, 0, 0]
