"""Accounts and their roles, for administrators."""

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import transaction
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.admin.accounts.new_secrets import reveal
from library.admin.shell import inputs
from library.admin.shell.edit_form import EditForm, saved_under
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.services.accounts import user_accounts
from library.services.accounts.roles import TITLES, Role, role_of
from library.services.base.errors import LibraryError

ROWS = 50


class AccountForm(forms.Form):
    username = UsernameField(label=gettext_lazy("Username"), max_length=150, validators=[UnicodeUsernameValidator()])
    full_name = forms.CharField(label=gettext_lazy("Name"), max_length=150, required=False)
    role = forms.TypedChoiceField(
        label=gettext_lazy("Role"),
        choices=[(role.value, title) for role, title in TITLES.items()],
        coerce=lambda value: Role(int(value)),
        initial=Role.READER.value,
        help_text=gettext_lazy(
            "A reader searches and reads archived documents. A librarian also adds, files and edits them. "
            "An administrator also looks after accounts, settings and backups, and purges the bin."
        ),
    )


class ChangeForm(AccountForm, EditForm):
    active = forms.BooleanField(
        label=gettext_lazy("Open"),
        required=False,
        help_text=gettext_lazy("Closing an account ends its password and its tokens. Its name stays in the history."),
    )


@page("accounts/", "users", Role.ADMINISTRATOR, methods=["GET", "POST"])
def list_accounts(request: Request) -> HttpResponse:
    form = AccountForm(inputs.posted(request))
    if form.is_valid():
        try:
            with transaction.atomic():
                return _new_password(request, user_accounts.save(None, **form.cleaned_data))
        except LibraryError as refusal:
            form.add_error(None, str(refusal))
    typed = request.GET.get("q", "").strip()
    found = User.objects.filter(Q(username__icontains=typed) | Q(first_name__icontains=typed))
    rows = inputs.page_of(request, found.select_related("campus").order_by("-is_active", "username"), ROWS)
    context = {"form": form, "rows": rows, "query": typed, "listed": [(user, _role_title(user)) for user in rows]}
    return show(request, "library/accounts/list.html", _("Accounts"), context)


@page("accounts/<int:pk>/", "user", Role.ADMINISTRATOR, methods=["GET", "POST"])
@saved_under(user_accounts.lock)
def change_account(request: Request, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    now = {
        "username": user.username,
        "full_name": user.first_name,
        "role": role_of(user).value,
        "active": user.is_active,
    }
    form = ChangeForm(inputs.posted(request), initial=now)
    if is_campus := user_accounts.is_campus(user):  # these follow the provider
        del form.fields["role"], form.fields["full_name"]
    if form.is_valid():
        try:
            saved = user_accounts.save(pk, **{"role": role_of(user), "full_name": user.first_name, **form.cleaned_data})
        except LibraryError as refusal:
            form.add_error(None, str(refusal))
        else:
            if saved.is_active and not user.is_active and not is_campus:
                return _new_password(request, saved)
            messages.success(request, _("The account was saved."))
            return redirect("admin:index" if saved == request.user else "admin:users")
    context = {"form": form, "account": user, "role": _role_title(user)}
    return show(request, "library/accounts/account.html", user.username, context)


@page("accounts/<int:pk>/password/", "user_password", Role.ADMINISTRATOR, methods=["POST"])
def reset_password(request: Request, pk: int) -> HttpResponse:
    return _new_password(request, get_object_or_404(User, pk=pk, is_active=True))


def _role_title(user: User) -> str:
    has_none = user_accounts.is_campus(user) and user.campus.confirmed_at is None
    return _("No role") if has_none else str(TITLES[role_of(user)])


@transaction.atomic
def _new_password(request: Request, user: User) -> HttpResponse:
    reply = reveal(request, "password", user.username, user_accounts.reset_password(user))
    if user == request.user:
        request.user = user
        update_session_auth_hash(request, user)
    return reply
