"""Files through the real `serve`: read, failed with a cause, retried, labelled as they are, and flagged."""

import os

import pytest
from PIL import Image

from tests.formats.documents import files
from tests.service import Service, wait_for

ARTICLE = files.ARTICLES["vi"]
# Stands in for Tesseract, so that the test can install its language data while the service runs.
TESSERACT = r"""#!/bin/sh
if [ "$1" = --list-langs ]; then cat "$0.languages"; exit; fi
printf 'header\n5\t1\t1\t1\t1\t1\t0\t0\t9\t9\t96\trecognised\n'
"""


@pytest.mark.slow
def test_files_are_read_or_kept_with_their_cause(tmp_path):
    (tmp_path / "tesseract").write_text(TESSERACT)
    (tmp_path / "tesseract").chmod(0o755)
    (tmp_path / "tesseract.languages").write_text("eng")
    with Service(env={"PATH": f"{tmp_path}:{os.environ['PATH']}"}) as service:

        def upload(name, data):
            return f"documents/{service.post('documents/', files={'file': (name, data)}).json()['id']}/"

        def once(path, condition):
            wait_for(lambda: condition(service.get(path).json()))
            return service.get(path).json()

        def settled(path):
            return once(path, lambda document: document["processing"] != "pending")

        cut_short = files.docx(ARTICLE)[:300]
        broken = upload("broken.docx", cut_short)
        scan = upload("scan.png", files.saved(Image.linear_gradient("L"), "PNG"))
        word = upload("article.docx", files.docx(ARTICLE))
        printed = upload("article.txt", files.pdf([files.wrapped(ARTICLE)]))

        twin = once(printed, lambda document: document["similar_to"])
        assert (twin["media_type"], twin["language"]) == ("application/pdf", "vi")
        assert (twin["similar_to"], twin["similarity"]) == (settled(word)["id"], 1)

        assert settled(broken)["status"] == "failed"
        assert "damaged or incomplete" in settled(broken)["cause"]
        assert service.get(f"{broken}original/").content == cut_short
        service.post("topics/", json={"names": {"vi": "Thể thao"}})
        labelled = service.patch(broken, json={"topics": ["Thể thao"]}).json()
        assert (labelled["status"], labelled["topics"]) == ("archived", ["Thể thao"])

        assert "tesseract-ocr-vie" in settled(scan)["cause"]
        (tmp_path / "tesseract.languages").write_text("eng tur vie")
        service.post(f"{scan}retry/")
        assert (settled(scan)["status"], settled(scan)["text"]) == ("review", "recognised")
