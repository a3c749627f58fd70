"""Messages that cannot be marked where they are written."""

from django.utils.translation import gettext_noop, ngettext_lazy

# Parts of the sentences that `library.locale.sentences` finds, which do not look like sentences themselves.
PARTS = [
    gettext_noop("a scan"),
    gettext_noop("a Word 6 or 95 file"),
    gettext_noop("a list"),
    gettext_noop("an object"),
    gettext_noop("an authority"),
    gettext_noop("a classification"),
    gettext_noop("a holdings"),
    gettext_noop("only one"),
    gettext_noop("none"),
    gettext_noop("it was killed, probably for lack of memory"),
]

# As `Limits.describe` words them.
LIMITS = [
    gettext_noop("%(number)s bytes"),
    gettext_noop("%(number)s entries"),
    gettext_noop("%(number)s levels"),
    gettext_noop("%(number)s pages"),
    gettext_noop("%(number)s pixels"),
    gettext_noop("%(number)s seconds"),
]

# The commonest words of the operating system and of Python's JSON reader.
SYSTEM = [
    gettext_noop("[Errno %(code)d] %(strerror)s"),
    gettext_noop("[Errno %(code)d] %(strerror)s: %(path)s"),
    gettext_noop("No space left on device"),
    gettext_noop("Permission denied"),
    gettext_noop("No such file or directory"),
    gettext_noop("Read-only file system"),
    gettext_noop("Input/output error"),
    gettext_noop("Expecting value"),
    gettext_noop("Expecting ',' delimiter"),
    gettext_noop("Expecting ':' delimiter"),
    gettext_noop("Expecting property name enclosed in double quotes"),
    gettext_noop("Unterminated string starting"),
    gettext_noop("Invalid control character"),
    gettext_noop("Extra data"),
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
