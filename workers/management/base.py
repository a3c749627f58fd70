from django.core.management.base import BaseCommand

from library.management.base import LibraryCommand


class ProcessCommand(BaseCommand):
    """A command that supervises processes."""

    # Django's checks load every view, and so the scientific libraries, which each child would then inherit.
    requires_system_checks: list[str] = []
    suppressed_base_arguments = LibraryCommand.suppressed_base_arguments
