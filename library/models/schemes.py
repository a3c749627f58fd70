"""Schemes: a thesaurus, a classification and a list of document types are three."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

MAIN = 1  # the id of the scheme that every library has, and that whatever names no scheme means


class Kind(models.TextChoices):
    CLASSES = "classes", _("Classes")
    SUBJECTS = "subjects", _("Subjects")


class Scheme(models.Model):
    """One set of topics, with its own models, target and review."""

    slug = models.SlugField(_("short name"), max_length=40, unique=True)
    name = models.CharField(_("name"), max_length=200)
    chosen_kind = models.CharField(_("kind"), max_length=8, choices=Kind, blank=True)  # blank: as its labels are
    target_precision = models.FloatField(
        _("target precision"), default=0.98, validators=[MinValueValidator(0.5), MaxValueValidator(0.999)]
    )
    # A document that is unsure at its class may be filed at a broader one, up to this level. The top classes are 1.
    shallowest_level = models.PositiveSmallIntegerField(
        _("shallowest level"), null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(64)]
    )
    # An import makes no topic in it. A heading that it does not know waits on the record instead.
    controlled = models.BooleanField(_("controlled"), default=False)
    # An administrator said so, or the library is an upgraded one: loading a vocabulary leaves `controlled` as it is.
    control_chosen = models.BooleanField(default=False, editable=False)
    # Where its topics stand in MARC: a tag such as 650 or 082, and the code of its vocabulary in $2.
    marc_field = models.CharField(_("MARC field"), max_length=3, blank=True)
    marc_source = models.CharField(_("MARC source code"), max_length=40, blank=True)

    class Meta:
        ordering = ["id"]
        verbose_name = _("scheme")
        verbose_name_plural = _("schemes")

    def __str__(self) -> str:
        """The main scheme's first name is Classmark's own word, so it is translated."""
        return str(_("Topics")) if self.is_main and self.name == "Topics" else self.name

    @property
    def is_main(self) -> bool:
        return self.pk == MAIN

    def address(self, url: str) -> str:
        """The same address for this scheme. The main scheme is never named in one."""
        if self.is_main:
            return url
        url, mark, fragment = url.partition("#")
        return f"{url}{'&' if '?' in url else '?'}scheme={self.slug}{mark}{fragment}"


class SchemeKey(models.ForeignKey):
    def get_default(self) -> int:
        """Not the option `default`, for which mypy would take `scheme_id` to be optional."""
        return MAIN


def scheme_field() -> "models.ForeignKey[Scheme, Scheme]":
    """For a row that belongs to a scheme. Without a constraint, which would have every writer lock that one row."""
    return SchemeKey(Scheme, models.PROTECT, db_default=MAIN, db_constraint=False, db_index=False, related_name="+")
