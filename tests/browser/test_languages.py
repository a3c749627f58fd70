from pathlib import Path

import pytest
from playwright.sync_api import expect

WORDS = {
    "tr": {
        "empty": "Kaydın başlığı, metni ya da dosyası yok.",
        "date": "“The file” bir tarih değil",
        "damaged": "Dosya hasarlı ya da",
        "no concepts": "“none.ttl” hiç kavram içermiyor.",
        "no uri": "“no uri” bir URI değil.",
        "audit": ["Numara: ", "Oluşturuldu: 1"],
    },
    "vi": {
        "empty": "Biểu ghi không có nhan đề, văn bản hay tệp.",
        "date": "“The file” không phải là ngày",
        "damaged": "Tệp bị hỏng hoặc",
        "no concepts": "“none.ttl” không chứa khái niệm nào.",
        "no uri": "“no uri” không phải URI.",
        "audit": ["Số: ", "Đã tạo: 1"],
    },
}


def choose(page, address, name, content):
    page.goto(address)
    file = {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
    page.locator("[type=file]").first.set_input_files(file)


def send(page, address, name, content):
    choose(page, address, name, content)
    page.locator("form:has([type=file]) button:not([name=dry_run])").last.click()


@pytest.mark.parametrize("language", WORDS)
def test_failures_and_the_audit_trail_are_in_the_interfaces_language(new_page, demo, language):
    page, words = new_page(locale=language), WORDS[language]
    main = page.get_by_role("main")

    send(page, "/admin/imports/", "rows.csv", f"title,date,publisher\n,1990,Ada\nRivers {language},The file,Ada\n")
    expect(main).to_contain_text(words["empty"])
    expect(main).to_contain_text(words["date"])
    with page.expect_download() as report:
        main.locator("a[href*=report]").first.click()
    assert words["empty"] in Path(report.value.path()).read_text("utf-8")
    [(stored,)] = demo.sql("SELECT message FROM library_importrow WHERE outcome = 'failed' ORDER BY id DESC LIMIT 1")
    assert stored.startswith("The record has no title")

    choose(page, "/admin/upload/", "broken.pdf", f"%PDF-1.4\n{language}")
    expect(main).to_contain_text(words["damaged"])

    send(page, "/admin/topics/vocabulary/", "none.ttl", "<http://example.org/a> <http://example.org/b> 1 .")
    expect(main).to_contain_text(words["no concepts"])
    lines = f"<http://example.org/{language}>\tSpeleology {language}\nno uri\tCaves\n"
    send(page, "/admin/topics/vocabulary/", "some.tsv", lines)
    expect(main).to_contain_text(words["no uri"])
    page.context.add_cookies([{"name": "django_language", "value": "en", "url": demo.url}])
    page.reload()
    expect(main).to_contain_text("“no uri” is not a URI.")
    page.context.clear_cookies(name="django_language")

    page.goto("/admin/audit/")
    for detail in words["audit"]:
        expect(main).to_contain_text(detail)
