"""How the library presents itself to the public, as one row."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Masthead(models.Model):
    name = models.CharField(_("the library's name"), max_length=200, blank=True)
    welcome = models.TextField(_("welcome"), blank=True)
    email = models.EmailField(_("contact address"), blank=True)
    # A small picture. It lies here, and not among the files, so that every backup has it.
    logo = models.BinaryField(default=b"")
    logo_digest = models.CharField(max_length=16, blank=True)  # in its address, so that browsers may keep it for good

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_masthead")]

    @classmethod
    def current(cls) -> "Masthead":
        return cls.objects.defer("logo").filter(pk=1).first() or cls(pk=1)
