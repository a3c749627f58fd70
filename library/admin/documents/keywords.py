"""Editing a document's keywords, and barring words for the whole library."""

import re

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from library.admin.shell import inputs
from library.admin.shell.edit_form import EditForm
from library.admin.shell.pages import Request, page
from library.admin.shell.replies import back, show
from library.locale.stored import translated
from library.models import UNFINISHED, BarredWord, Document, Job, locked
from library.services.accounts.roles import Role
from library.services.base.errors import LibraryError
from library.services.documents import barred_words, keyword_editing, keyword_sweeps
from library.services.documents.keywords import keywords_of

WORDS_A_PAGE = 100
BARRED_AT_ONCE = 20


class KeywordsForm(EditForm):
    keywords = forms.CharField(
        label=gettext_lazy("Keywords"),
        required=False,
        widget=forms.Textarea(attrs={"rows": 14}),
        help_text=gettext_lazy("One on each line, the most important first."),
    )


class BarForm(forms.Form):
    words = forms.CharField(
        label=gettext_lazy("Words to bar"),
        help_text=gettext_lazy("Put a comma between two words or phrases. Their other forms are barred too."),
    )
    keep_phrases = forms.BooleanField(label=gettext_lazy("Keep longer keywords that contain them"), required=False)

    def clean_words(self) -> list[str]:
        words = [word for word in re.split("[,;]", self.cleaned_data["words"]) if word.strip()]
        if len(words) > BARRED_AT_ONCE:
            raise forms.ValidationError(_("Bar up to %(count)d words at a time.") % {"count": BARRED_AT_ONCE})
        return words or [""]


@page("documents/<int:pk>/keywords/", "document_keywords", Role.LIBRARIAN, methods=["GET", "POST"])
@transaction.atomic
def edit_keywords(request: Request, pk: int) -> HttpResponse:
    if request.method == "POST":
        locked(Document.objects.filter(pk=pk).values_list("id"))
    document = get_object_or_404(Document.objects.named().select_related("keywords"), pk=pk)
    if "find_again" in request.POST:
        keyword_editing.find_again(document, request.user)
        messages.success(request, _("The keywords are being found again."))
        return redirect("admin:document", pk)
    form = KeywordsForm(inputs.posted(request), initial={"keywords": "\n".join(keywords_of(document))})
    if form.is_valid():
        try:
            keyword_editing.edit(document, _listed(form.cleaned_data["keywords"]), request.user)
        except LibraryError as error:
            form.add_error("keywords", translated(str(error)))
        else:
            messages.success(request, _("The changes were saved."))
            return redirect("admin:document", pk)
    return show(
        request, "library/document/edit_keywords.html", _("Edit the keywords"), {"document": document, "form": form}
    )


def _listed(typed: str) -> list[str]:
    """People paste a printed list as it stands. Among several lines, a comma belongs to its keyword: Hanoi, 1954."""
    return re.split(r"[\r\n;]" if re.search("[\n;]", typed) else r",\s", typed)


@page("documents/barred-words/", "barred_words", Role.LIBRARIAN, methods=["GET", "POST"])
def barred(request: Request) -> HttpResponse:
    form = BarForm(inputs.posted(request), initial={"words": request.GET.get("word", "")})
    if form.is_valid():
        try:
            in_phrases = not form.cleaned_data["keep_phrases"]
            added = barred_words.bar_all(form.cleaned_data["words"], request.user, in_phrases=in_phrases)
        except LibraryError as error:
            form.add_error("words", translated(str(error)))
        else:
            messages.success(request, _("Barred: %(words)s") % {"words": ", ".join(one.word for one in added)})
            return redirect("admin:barred_words")
    context = {
        "form": form,
        "words": inputs.page_of(request, BarredWord.objects.select_related("user").order_by("key"), WORDS_A_PAGE),
        "sweeping": Job.objects.filter(kind=keyword_sweeps.KIND, status__in=UNFINISHED).exists(),
    }
    return show(request, "library/barred_words.html", _("Barred words"), context)


@page("documents/barred-words/<int:pk>/allow/", "barred_word_allow", Role.LIBRARIAN, methods=["POST"])
def allow(request: Request, pk: int) -> HttpResponse:
    if allowed := barred_words.allow(pk, request.user):
        messages.success(
            request, _("“%(word)s” is allowed again. Its keywords return shortly.") % {"word": allowed.word}
        )
    return back(request)
