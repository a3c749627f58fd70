"""Other repositories, whose records are harvested over OAI-PMH."""

from typing import Any

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from library.models.documents import ID_LENGTH


class Repository(models.Model):
    name = models.TextField(_("name"))  # as it gives it itself
    url = models.TextField(_("address"))
    set_spec = models.TextField(_("set"), blank=True)
    metadata_prefix = models.TextField(_("format"), default="oai_dc")
    every_days = models.PositiveSmallIntegerField(default=1)  # 0 is only when somebody asks
    source = models.CharField(_("source"), max_length=ID_LENGTH)  # of its documents; it stays if the address moves
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    # By the repository's clock: every change before this has been taken.
    complete_until = models.DateTimeField(null=True)
    # The harvest that is under way: when its first page was answered, and how to ask for the next.
    begun_at = models.DateTimeField(null=True)
    token = models.TextField(blank=True)
    # Of that harvest, or else of the last.
    records = models.IntegerField(default=0)
    expected = models.IntegerField(null=True)

    job = models.OneToOneField("Job", models.SET_NULL, null=True, related_name="+")
    imports: "models.ManyToManyField[Any, Any]" = models.ManyToManyField("Import", related_name="+")
    harvested_at = models.DateTimeField(_("last harvested"), null=True)
    due_at = models.DateTimeField(null=True)
    not_before = models.DateTimeField(null=True)  # it asked to be left alone until then
    failure = models.TextField(_("cause"), blank=True)
    failures = models.SmallIntegerField(default=0)  # since the last harvest that reached its end

    class Meta:
        verbose_name = _("repository")
        verbose_name_plural = _("repositories")
        constraints = [models.UniqueConstraint(fields=["url", "set_spec"], name="repository_once")]

    def __str__(self) -> str:
        return f"{self.name} ({self.set_spec})" if self.set_spec else self.name
