"""Messages that cannot be marked where they are written. A test holds each to its source."""

from django.utils.translation import gettext_noop, ngettext_lazy

# Written by the classifier and the file readers, which know no Django, and shown by the filter `translated`.
STORED = [
    gettext_noop("Reading the documents"),
    gettext_noop("Learning from all"),
    gettext_noop("The documents hold no words to learn from. Check that their text could be read."),
    gettext_noop("The file is empty. Upload it again."),
    gettext_noop(
        "The file is damaged, or of a type that cannot be read. Save it as PDF, DOCX, DOC, ODT, RTF, "
        "EPUB, HTML, Markdown or text, or a scan as PNG, JPEG or TIFF."
    ),
    gettext_noop("No text was found in the file. Upload a copy with text or a clearer scan, or label it as it is."),
    gettext_noop("The file is damaged or incomplete. Get a new copy, or open it, save it again and upload that."),
    gettext_noop("The file is protected by a password. Upload a copy saved without the password."),
    gettext_noop(
        "The file crashed the program that reads it: it is damaged, or needs too much memory. "
        "Retry, or open it, save it again and upload that."
    ),
    gettext_noop("The book is copy-protected (DRM). Ask its publisher for a copy without."),
    gettext_noop("The page is nested too deeply to be read whole. Print it to PDF and upload that."),
    gettext_noop("The file does not hold text. Save it again as UTF-8 text."),
    gettext_noop("It stopped a worker every time it was tried. It may be too large."),
    gettext_noop("Its file is missing from the library's storage. Upload it again and retry."),
]

# Django's own, which its Vietnamese catalogue lacks or words badly.
DJANGO = [
    gettext_noop("Vietnamese"),
    gettext_noop("Null characters are not allowed."),
    gettext_noop("Forbidden"),
    gettext_noop("CSRF verification failed. Request aborted."),
    ngettext_lazy(
        "This password is too short. It must contain at least %d character.",
        "This password is too short. It must contain at least %d characters.",
    ),
]
