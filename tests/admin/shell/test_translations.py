import ast
import gettext
import re
import shutil
import subprocess
import sys
from functools import cache

import pytest
from django.contrib.auth.password_validation import MinimumLengthValidator
from django.core.validators import ProhibitNullCharactersValidator
from django.urls import reverse
from django.utils import translation

from library.admin import outside_messages
from library.admin.shell.pages import all_pages
from library.locale.update import CHECKOUT, FOLDER
from library.models import Document, Topic
from library.templatetags.classmark import percent
from tests import samples

LANGUAGES = ["tr", "vi"]
PLACEHOLDER = re.compile(r"%%|%(?:\(\w+\))?[sd]|%|\{\w+\}|</?\w+>")


@cache
def catalogue(language, folder=FOLDER):
    """Each compiled translation by its English. For a plural, the key also holds the number of the form."""
    with (folder / language / "LC_MESSAGES/django.mo").open("rb") as file:
        return {key: text for key, text in gettext.GNUTranslations(file)._catalog.items() if key}


def pairs(language):
    return [(key if isinstance(key, str) else key[0], text) for key, text in catalogue(language).items()]


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    """The catalogues as updating them would leave them."""
    if not shutil.which("xgettext"):
        pytest.skip("gettext is not installed")
    copy = tmp_path_factory.mktemp("checkout")
    for name in ("classifier", "library", "templates"):
        shutil.copytree(CHECKOUT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__", "*.mo"))
    subprocess.run([sys.executable, "-m", "library.locale.update"], cwd=copy, check=True)
    return copy / "library/locale"


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_message_in_the_source_is_translated(updated, language):
    for lacking in ("--untranslated", "--only-fuzzy"):
        command = ["msgattrib", lacking, updated / language / "LC_MESSAGES/django.po"]
        assert subprocess.check_output(command, encoding="utf-8") == ""


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_compiled_catalogue_is_current(updated, language):
    assert catalogue(language) == catalogue(language, updated), "Run python -m library.locale.update"


@pytest.mark.parametrize("language", LANGUAGES)
def test_translations_keep_their_placeholders_and_markup(language):
    for english, text in pairs(language):
        assert sorted(PLACEHOLDER.findall(text)) == sorted(PLACEHOLDER.findall(english)), english
        # Templates trust a translation, and some put it in an attribute.
        assert text.count('"') <= english.count('"'), english


def test_no_turkish_label_can_be_capitalised_with_the_wrong_i():
    assert [text for _english, text in pairs("tr") if text.startswith("i") and len(text.split()) < 4] == []


def test_the_turkish_percent_sign_comes_first():
    assert [text for _english, text in pairs("tr") if re.search(r"(\d|\)[sd])%%", text)] == []


@pytest.mark.parametrize(("language", "written"), [("en", "98.5%"), ("tr", "%98,5"), ("vi", "98,5%")])
def test_a_percentage_is_written_as_in_the_language(language, written):
    with translation.override(language):
        assert percent(0.985) == written


def test_each_part_of_a_message_is_still_written_somewhere():
    sources = [path for name in ("classifier", "library") for path in (CHECKOUT / name).rglob("*.py")]
    trees = [ast.parse(path.read_bytes()) for path in sources if path.stem != "outside_messages"]
    written = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    assert set(outside_messages.PARTS) - written == set()


def test_the_gaps_in_djangos_vietnamese_are_filled():
    with translation.override("vi"):
        assert MinimumLengthValidator(8).get_error_message() == "Mật khẩu quá ngắn. Cần có ít nhất 8 ký tự."
        assert ProhibitNullCharactersValidator.message == "Không được dùng ký tự rỗng (null)."


def test_the_cause_that_a_worker_stored_is_shown_in_the_readers_language(admin_client):
    document = samples.add(file=("broken.pdf", b"%PDF-1.7 and no more"))
    assert document.failure.startswith("The file is damaged")
    url = reverse("admin:document", args=[document.pk])
    assert "Dosya hasarlı" in admin_client.get(url, headers={"Accept-Language": "tr"}).text


def test_the_chosen_language_is_kept_and_marked_as_model_written(client, db):
    login = reverse("admin:login")
    assert "model-written" not in client.get(login).text
    html = client.post(reverse("set_language"), {"language": "vi", "next": login}, follow=True).text
    assert "Đăng nhập" in html
    assert "Bản dịch do mô hình ngôn ngữ viết." in html


def test_pages_are_shown_in_each_language(admin_client):
    samples.trained_library()
    samples.take(*samples.demo_records(labelled=False))
    samples.file_everything()
    pages = [page for page in all_pages().values() if "GET" in page.methods and "<" not in page.route]
    no_pages = ("topic_picker", "upload_progress", "public_catalogue_logo")
    urls = [reverse(f"admin:{page.name}") for page in pages if page.name not in no_pages]
    for name, model in (("document", Document), ("document_edit", Document), ("topic", Topic), ("topic_edit", Topic)):
        urls.append(reverse(f"admin:{name}", args=[model.objects.earliest("pk").pk]))

    # A message that is formatted at import stays English, whatever the catalogue holds.
    sentences = {words for english, _text in pairs("tr") for words in PLACEHOLDER.split(english) if len(words) > 30}
    for language, desk in (("tr", "İnceleme masası"), ("vi", "Bàn duyệt")):
        for url in urls:
            html = admin_client.get(url, headers={"Accept-Language": language}).text
            assert f'lang="{language}"' in html.partition("<head")[0], url
            assert desk in html, url
            assert [words for words in sentences if words in html] == [], url
            # A decimal comma belongs in the text, and would break a chart or a field.
            assert not re.findall(r' (?:[cd]?[xy][12]?|r|[\w-]*(?:width|size)|height|value|max)="-?\d+,\d+"', html), url
