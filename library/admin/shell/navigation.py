"""The sidebar."""

from dataclasses import dataclass

from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from library.admin.shell.pages import all_pages
from library.models import MAIN, BulkEdit, Scheme
from library.services.accounts.roles import has_role

# A page's name, its title, and its icon among the Material Symbols.
MENU: list[tuple[str | Promise, list[tuple[str, Promise, str]]]] = [
    (
        "",
        [
            ("index", _("Dashboard"), "space_dashboard"),
            ("review", _("Review desk"), "fact_check"),
            ("upload", _("Upload"), "upload_file"),
        ],
    ),
    (
        _("Catalogue"),
        [
            ("documents", _("Documents"), "library_books"),
            ("topics", _("Topics"), "account_tree"),
            ("imports", _("Imports"), "move_to_inbox"),
            ("bulk_edits", _("Bulk edits"), "edit_note"),
            ("export", _("Export"), "download"),
            ("bin", _("Bin"), "delete"),
        ],
    ),
    (
        _("Filing"),
        [
            ("report", _("Report"), "bar_chart"),
            ("evaluation", _("Evaluation"), "grid_on"),
            ("comparisons", _("Compare methods"), "balance"),
            ("jobs", _("Jobs"), "pending_actions"),
            ("settings", _("Settings"), "tune"),
        ],
    ),
    (
        _("Administration"),
        [
            ("schemes", _("Schemes"), "category"),
            ("public_catalogue", _("Public catalogue"), "public"),
            ("users", _("Accounts"), "group"),
            ("tokens", _("API tokens"), "key"),
            ("audit", _("Audit trail"), "history"),
            ("backups", _("Backups"), "backup"),
        ],
    ),
]


@dataclass
class Link:
    title: Promise
    icon: str
    url: str
    current: bool = False


def sidebar(request: HttpRequest) -> list[tuple[str | Promise, list[Link]]]:
    """The pages that this user may open. The current one is the nearest above the requested address."""
    allowed = {name for name, page in all_pages().items() if has_role(request.user, page.role)}
    if "schemes" in allowed and not Scheme.objects.exclude(pk=MAIN).exists():
        allowed.remove("schemes")  # Settings leads there
    if "bulk_edits" in allowed and not BulkEdit.objects.exclude(started_at=None).exists():
        allowed.remove("bulk_edits")  # the list of documents leads there
    groups = [
        (heading, [Link(title, icon, reverse(f"admin:{name}")) for name, title, icon in entries if name in allowed])
        for heading, entries in MENU
    ]
    home = reverse("admin:index")
    above = [
        link
        for _heading, links in groups
        for link in links
        if request.path == link.url or (link.url != home and request.path.startswith(link.url))
    ]
    if above:
        max(above, key=lambda link: len(link.url)).current = True
    return [(heading, links) for heading, links in groups if links]
