"""Mended files, previews, deleted records and likely repeats; and ids for the records that came from Koha."""

from django.db import migrations, models

from library.models.documents import Opening

OUTCOMES = [
    ("created", "Created"),
    ("updated", "Updated"),
    ("duplicate", "Duplicate"),
    ("failed", "Failed"),
    ("deleted", "Marked as deleted"),
]
REASONS = [
    ("no_model", "There is no model for its language yet."),
    ("no_evidence", "Too few confirmed documents show that the model reaches the target."),
    ("out_of_reach", "Even the model's surest answers are wrong too often for the target."),
    ("unsure", "The model is not sure enough."),
    ("few_cases", "The suggested topic has too few confirmed documents."),
    ("imprecise", "The model is too often wrong about the suggested topic."),
    ("tightened", "Filing was tightened, because spot checks showed it to be under the target."),
    ("retired_topic", "The model's choice is a topic that was retired."),
    ("empty", "It has too little text to judge."),
    ("garbled", "Its text is garbled."),
    ("wrong_language", "Its text is not in its stated language."),
    ("off_topic", "It is unlike the documents of every topic."),
]
# Koha's number in 999 $c is now a record's id. Without it, the next import would double these documents.
# Of several documents with one number, the latest gets it.
KOHA_IDS = r"""
    WITH numbered AS (
        SELECT d.id, d.trashed_at,
            substring(
                c.marc FROM '"999":\{[^{]*"subfields":\[\{"c":"([0-9]{1,18})"\}(?:,\{"d":"[0-9]*"\})?\]'
            ) AS number,
            ltrim(concat((
                SELECT i.options ->> 'source' FROM library_importrow r JOIN library_import i ON i.id = r.imported_id
                WHERE r.document_id = d.id AND r.effect = 'created' ORDER BY r.id DESC LIMIT 1
            ), ' koha')) AS source
        FROM library_document d JOIN library_content c ON c.document_id = d.id
        WHERE d.external_id IS NULL AND c.marc LIKE '%"999":%'
    ), latest AS (
        SELECT DISTINCT ON (source, number) id, source, number FROM numbered WHERE number IS NOT NULL
        ORDER BY source, number, trashed_at IS NULL DESC, id DESC
    )
    UPDATE library_document d SET external_id = latest.number, source = latest.source FROM latest
    WHERE d.id = latest.id
        AND NOT EXISTS (SELECT FROM library_document WHERE external_id = latest.number AND source = latest.source)
"""
# A table cannot be altered while checks of its changed rows are outstanding.
CHECK_NOW = ["SET CONSTRAINTS ALL IMMEDIATE", "SET CONSTRAINTS ALL DEFERRED"]


class Migration(migrations.Migration):
    dependencies = [("library", "0005_model_basis")]
    operations = [
        migrations.AddField("document", "sent_again_at", models.DateTimeField(editable=False, null=True)),
        migrations.AlterField("document", "reason", models.CharField(blank=True, choices=REASONS, max_length=20)),
        migrations.AddField("import", "deleted", models.IntegerField(default=0, verbose_name="marked as deleted")),
        migrations.AddField(
            "import", "mends", models.ForeignKey("library.import", models.SET_NULL, null=True, related_name="mendings")
        ),
        migrations.AddField(
            "import",
            "tried",
            models.OneToOneField("library.import", models.SET_NULL, null=True, related_name="carried_out"),
        ),
        migrations.AddField("import", "preview", models.JSONField(default=dict)),
        migrations.AddField("importrow", "repeats", models.BigIntegerField(null=True)),
        migrations.AddField("importrow", "title", models.TextField(blank=True)),
        migrations.AlterField("importrow", "outcome", models.CharField(choices=OUTCOMES, max_length=10)),
        migrations.AddIndex("content", models.Index(Opening("text"), "document", name="content_text_opening")),
        migrations.AddIndex(
            "document",
            models.Index(Opening("title"), "id", condition=~models.Q(title=""), name="document_title_opening"),
        ),
        migrations.AddIndex(
            "document",
            models.Index(Opening("abstract"), "id", condition=~models.Q(abstract=""), name="document_abstract_opening"),
        ),
        migrations.AddIndex(
            "document",
            models.Index(
                models.F("metadata__oai_identifier"),
                condition=models.Q(metadata__has_key="oai_identifier"),
                name="document_harvested",
            ),
        ),
        migrations.RunSQL([KOHA_IDS, *CHECK_NOW]),
    ]
