"""Arrivals and filings are counted for all time, so that a report reads no document."""

from importlib import import_module

import django.db.models.deletion
from django.db import migrations, models

import library.models.schemes

counts = import_module("library.migrations.0014_counts_by_topic")
access = import_module("library.migrations.0027_access")

QUARTER = "date_bin('15 minutes', created_at, 'epoch')"


def arrivals(rows):
    return f"""
        INSERT INTO library_arrivalcount (quarter, status, language, documents)
        SELECT {QUARTER}, status, language, sum(change) FROM ({rows}) changed GROUP BY 1, 2, 3 HAVING sum(change) <> 0
    """


def filings(rows):
    return f"""
        INSERT INTO library_filingcount (quarter, scheme_id, source, account, by_model, documents)
        SELECT {QUARTER}, scheme_id, source, user_id, model_id IS NOT NULL, sum(change) FROM ({rows}) changed
        WHERE is_filing GROUP BY 1, 2, 3, 4, 5 HAVING sum(change) <> 0
    """


def document_body(rows):
    _earlier_arrivals, rest = counts.document_body(rows).split(";", 1)
    return f"{arrivals(rows)}; {access.with_access(rest)}"


COUNT_ALL = [
    arrivals("SELECT *, 1 AS change FROM library_document"),
    filings("SELECT *, 1 AS change FROM library_label"),
]


class Migration(migrations.Migration):
    dependencies = [("library", "0035_document_changes")]
    operations = [
        migrations.RunSQL("DELETE FROM library_arrivalcount"),
        migrations.AddField("ArrivalCount", "language", models.CharField(default="", max_length=8), False),
        migrations.AddField("ArrivalCount", "folded", models.BooleanField(db_default=False)),
        migrations.AlterField("ArrivalCount", "quarter", models.DateTimeField(db_index=True)),
        migrations.AddIndex(
            "ArrivalCount", models.Index(fields=["quarter"], condition=models.Q(folded=False), name="arrivalcount_new")
        ),
        migrations.CreateModel(
            "FilingCount",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("quarter", models.DateTimeField(db_index=True)),
                ("documents", models.BigIntegerField()),
                ("folded", models.BooleanField(db_default=False)),
                (
                    "scheme",
                    library.models.schemes.SchemeKey(
                        db_constraint=False,
                        db_default=1,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="library.scheme",
                    ),
                ),
                ("source", models.CharField(max_length=10)),
                ("account", models.IntegerField(null=True)),
                ("by_model", models.BooleanField()),
            ],
            {
                "abstract": False,
                "indexes": [models.Index(fields=["quarter"], condition=models.Q(folded=False), name="filingcount_new")],
            },
        ),
        migrations.RemoveIndex("Label", "label_filings"),
        migrations.RunSQL(
            [
                # The triggers come first: their locks keep writers out while all is counted.
                *(own.replace("CREATE ", "CREATE OR REPLACE ") for own in counts.triggers("document", document_body)),
                *counts.triggers("label", filings),
                *COUNT_ALL,
            ]
        ),
    ]
