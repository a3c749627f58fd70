"""API tokens. Everybody has their own; administrators look after everybody's."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.admin.accounts.new_secrets import reveal
from library.admin.shell import inputs
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import show
from library.models import Token
from library.services.accounts import tokens
from library.services.accounts.roles import Role, has_role

ROWS = 50


class TokenForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("What it is for"), max_length=200)


class AnybodysTokenForm(TokenForm):
    account = forms.ModelChoiceField(
        User.objects.filter(is_active=True).order_by("username"),
        label=gettext_lazy("Account"),
        empty_label=None,
        help_text=gettext_lazy("The token may do all that this account may."),
    )


def _tokens_of(user: User) -> QuerySet[Token]:
    return Token.objects.all() if has_role(user, Role.ADMINISTRATOR) else Token.objects.filter(user=user)


@page("tokens/", "tokens", Role.READER, methods=["GET", "POST"])
def list_tokens(request: Request) -> HttpResponse:
    kind = AnybodysTokenForm if has_role(request.user, Role.ADMINISTRATOR) else TokenForm
    form = kind(inputs.posted(request), initial={"account": request.user.pk})
    if form.is_valid():
        owner = form.cleaned_data.get("account", request.user)
        return reveal(request, "token", owner.username, tokens.create_token(owner, form.cleaned_data["name"]))
    listed = _tokens_of(request.user).select_related("user").order_by("-id")
    rows = inputs.page_of(request, listed, ROWS)
    context = {"form": form, "rows": rows, "campus_days": settings.CAMPUS and settings.CAMPUS.token_days}
    return show(request, "library/accounts/tokens.html", _("API tokens"), context)


@page("tokens/<int:pk>/revoke/", "token_revoke", Role.READER, methods=["POST"])
def revoke(request: Request, pk: int) -> HttpResponse:
    tokens.revoke(get_object_or_404(_tokens_of(request.user), pk=pk))
    messages.success(request, _("The token was revoked."))
    return redirect("admin:tokens")
