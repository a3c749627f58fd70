import ast
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import translation

from library.admin.upkeep import audit_words
from library.formats.documents import programs
from library.formats.limits import Limits
from library.locale import sentences
from library.locale.stored import translated
from library.locale.update import CHECKOUT
from library.models import AuditEntry, Preferences, Scheme, Topic
from library.services.accounts import user_accounts
from library.services.accounts.roles import Role
from library.services.promise import preferences
from library.services.topics import topic_editing


@pytest.mark.parametrize("language", ["tr", "vi"])
@pytest.mark.parametrize("written", ["Öykü", "The file", "No. 5: 100% “a”\n<b>1,000 %(x)s"])
def test_every_unmarked_sentence_is_translated_and_keeps_what_users_wrote(language, written):
    ours = {"cause", "how_many", "kind", "known", "limit", "msg", "needed_for", "program", "strerror", "what"}

    def value(name, kind):
        return 7 if kind == "d" or name in ours or name.startswith("number") else written

    found = set(sentences.in_checkout(CHECKOUT))
    assert len(found) > 100
    with translation.override(language):
        for english in found:
            values = {name: value(name, kind) for name, kind in re.findall(r"%\((\w+)\)([sd])", english)}
            assert translated(english % values) == translation.gettext(english) % values != english % values


def test_new_sentences_are_found_without_a_mark():
    code = '''
def read(row, size):
    """Not this one."""
    logger.info("Nor this one.")
    progress(0.5, "Sorting the rows")
    if row.kind == "date issued":
        raise FormatError(f"“{row.title[:9]}” is 100% past {size:,} bytes.")
'''
    found = ["Sorting the rows", "“%(title)s” is 100%% past %(number)s bytes."]
    assert list(sentences.in_code(ast.parse(code))) == found


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (
            f"{Limits().exceeded('max_zip_entries', 'The ZIP file')} Nothing after row 12 was read.",
            "ZIP dosyası, 500.000 öğe sınırını aşıyor. Bölün ya da küçültün veya yöneticiden "
            "CLASSMARK_MAX_ZIP_ENTRIES ayarını yükseltmesini isteyin. 12. satırdan sonrası okunmadı.",
        ),
        (
            f"{programs.missing('tesseract', 'a scan', 'tesseract-ocr')} Scanned pages: 1, 2.",
            "Bir taranmış belge okumak için tesseract gerekir, ancak kurulu değil. Yöneticiden kurmasını isteyin "
            "(Debian ya da Ubuntu'da: apt install tesseract-ocr), sonra yeniden deneyin. Taranmış sayfalar: 1, 2.",
        ),
        (
            "“soon” is not a date, so the document has none. Write it as year-month-day.\nRow 3 is 100% empty.\n"
            "“#N/A” under “Not” is an error or a formula, not a value, and was left out.",
            "“soon” bir tarih değil; bu yüzden belgenin tarihi yok. Yıl-ay-gün biçiminde yazın.\nRow 3 is 100% empty.\n"
            "“Not” sütunundaki “#N/A” bir değer değil, bir hata ya da formül; alınmadı.",
        ),
        ("[Errno 28] No space left on device: '/a b'", "[Hata 28] Diskte yer kalmadı: '/a b'"),
        ("Testing on part 2 of 5", "Sınanıyor: parça 2 / 5"),
        ("", ""),
    ],
)
def test_messages_within_and_after_others_are_translated(stored, shown):
    with translation.override("tr"):
        assert translated(stored) == shown
    with translation.override("en"):
        assert translated(stored) == stored


def test_the_api_refuses_in_english_unless_a_language_is_asked_for(api):
    body = {"text": "Rivers flood.", "language": "Elvish"}
    assert "“Elvish” is not a known language" in api.post("/api/v1/documents/", body).json()["detail"]
    reply = api.post("/api/v1/documents/", body, headers={"Accept-Language": "tr"})
    assert "“Elvish” bilinen bir dil değil" in reply.json()["detail"]


def test_every_detail_of_the_audit_trail_has_a_title(db):
    trees = [ast.parse(path.read_bytes()) for path in (CHECKOUT / "library").rglob("*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    named = {word.arg for call in calls if ast.unparse(call.func) == "audit.record" for word in call.keywords}
    settings = {field.name for model in (Preferences, Scheme) for field in model._meta.fields if field.editable}
    described = user_accounts._described(user_accounts.User()) | topic_editing._described(
        Topic(), topic_editing.current_tree()
    )
    inline = {"email", "logo", "welcome", "scheme", "heading"}  # given as keys, not as keywords
    unrecorded = {None, "documents", "id", "control_chosen"}
    assert (named | settings | described.keys() | inline) - unrecorded == audit_words.TITLES.keys()


def test_audit_details_translate_codes_but_not_names(db):
    user_accounts.save(None, username="reader", full_name="", role=Role.READER, active=True)
    preferences.change(target_precision=0.955)
    with translation.override("tr"):
        account, settings = (dict(audit_words.details_of(entry)) for entry in AuditEntry.objects.order_by("id"))
    assert account == {"Kullanıcı adı": "reader", "Rol": "Okuyucu", "Hesap açık": "evet"}
    assert settings == {"Hedef kesinlik": "%98,0 → %95,5"}


def test_an_upload_that_is_refused_at_once_is_refused_in_the_pages_language(admin_client):
    headers = {"Accept": "application/json", "Accept-Language": "tr"}
    reply = admin_client.post("/admin/upload/", {"file": SimpleUploadedFile("The file.txt", b"")}, headers=headers)
    assert reply.json()["detail"] == "The file.txt boş: hiç bayt içermiyor. Yeniden kaydedin ya da kopyalayın."
