"""What the library has chosen for itself, as one row."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from library.models.documents import Access


class Preferences(models.Model):
    spot_check_share = models.FloatField(
        _("spot checks"), default=0.02, validators=[MinValueValidator(0), MaxValueValidator(1)]
    )
    retrain_automatically = models.BooleanField(_("retrain automatically"), default=True)
    # In days; 0 is never.
    backup_days = models.PositiveSmallIntegerField(default=1)
    backups_kept = models.PositiveSmallIntegerField(default=7, validators=[MinValueValidator(1)])
    verify_days = models.PositiveSmallIntegerField(default=7)
    default_access = models.CharField(
        _("access of arrivals"), max_length=7, choices=Access, default=Access.READERS.value
    )
    public_catalogue = models.BooleanField(_("public catalogue"), default=False)
    demo = models.BooleanField(default=False, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = _("settings")
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_row_of_preferences")]

    @classmethod
    def current(cls) -> "Preferences":
        return cls.objects.filter(pk=1).first() or cls(pk=1)
