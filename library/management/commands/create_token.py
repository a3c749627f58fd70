from typing import Any

from django.contrib.auth.models import User
from django.core.management import CommandError, CommandParser

from library.management.base import LibraryCommand
from library.services.accounts.first_account import ensure_account
from library.services.accounts.tokens import create_token


class Command(LibraryCommand):
    help = "Print a new API token for an account. It is shown only this once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", help="the first account is admin")
        parser.add_argument("--name", default="", help="what the token is for")

    def handle(self, *args: Any, **options: Any) -> None:
        ensure_account()
        user = User.objects.filter(username=options["username"], is_active=True).first()
        if user is None:
            raise CommandError(f"There is no active account “{options['username']}”. Add it in the admin first.")
        self.stdout.write(create_token(user, options["name"][:200]))
