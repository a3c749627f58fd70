from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from library.models import Topic


def send(client, name, text, **fields):
    form = {"file": SimpleUploadedFile(name, text.encode()), **fields}
    return client.post(reverse("admin:vocabulary"), form, follow=True).text


def test_a_librarian_tries_imports_and_downloads_a_vocabulary(admin_client):
    text = "<urn:x:1>\tVật lý\n<b>bad\tline\n"
    assert "What would change" in send(admin_client, "v.tsv", text, dry_run="on")
    assert not Topic.objects.exists()
    page = send(admin_client, "v.tsv", text, language="vi")
    assert "1 created" in page
    assert "&lt;b&gt;bad” is not a URI" in page
    download = admin_client.get(reverse("admin:vocabulary_download", args=["turtle"]))
    assert '"Vật lý"@vi' in download.getvalue().decode()
    assert admin_client.get(reverse("admin:vocabulary_download", args=["pdf"])).status_code == 404


def test_a_file_that_is_no_vocabulary_is_refused_on_the_form(admin_client):
    assert "not valid Turtle" in send(admin_client, "v.ttl", "no good at all")
