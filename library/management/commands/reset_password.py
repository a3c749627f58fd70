from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError, CommandParser

from library.management.base import LibraryCommand
from library.services.accounts import logins, user_accounts
from library.services.accounts.first_account import ensure_account


class Command(LibraryCommand):
    help = "Give an account a new password, and print it. Its sessions end; its tokens stay."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", help="the first account is admin")

    def handle(self, *args: Any, **options: Any) -> None:
        ensure_account()
        user = User.objects.filter(username=options["username"], is_active=True).first()
        if user is None:
            names = User.objects.filter(is_superuser=True, is_active=True).values_list("username", flat=True)
            raise CommandError(
                f"There is no open account “{options['username']}”. The administrators are: {', '.join(names)}."
            )
        self.stdout.write(user_accounts.reset_password(user))
        link = f"{settings.PUBLIC_URL}/admin/login/?{urlencode({'pass': logins.new_pass(user.username)})}"
        self.stderr.write(f"If somebody else's guessing keeps the account's logins throttled, log in at {link}", str)
