import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import library.models.topics
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='ArrivalTally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('quarter', models.DateTimeField()),
                ('status', models.CharField(max_length=8)),
                ('documents', models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name='Backup',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField()),
                ('size', models.BigIntegerField()),
                ('documents', models.BigIntegerField()),
                ('faulty', models.PositiveIntegerField()),
                ('rotated', models.BooleanField(default=False)),
                ('removed', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='CheckRound',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('language', models.CharField(max_length=8)),
                ('target', models.FloatField()),
                ('settled', models.BooleanField(default=False)),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Document',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(blank=True, max_length=255, verbose_name='source')),
                ('external_id', models.CharField(blank=True, max_length=255, null=True, verbose_name="owner's id")),
                ('fingerprint', models.UUIDField(editable=False)),
                ('title', models.TextField(blank=True, verbose_name='title')),
                ('language', models.CharField(blank=True, max_length=8, verbose_name='language')),
                ('language_detected', models.BooleanField(default=False)),
                ('authors', django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), blank=True, default=list, size=None, verbose_name='authors')),
                ('date', models.CharField(blank=True, max_length=10, verbose_name='date')),
                ('publisher', models.TextField(blank=True, verbose_name='publisher')),
                ('identifiers', django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), blank=True, default=list, size=None, verbose_name='identifiers')),
                ('abstract', models.TextField(blank=True, verbose_name='abstract')),
                ('rights', models.TextField(blank=True, verbose_name='rights')),
                ('metadata', models.JSONField(blank=True, default=dict, verbose_name='other fields')),
                ('edited_fields', django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, editable=False, size=None)),
                ('filename', models.TextField(blank=True, verbose_name='file name')),
                ('media_type', models.TextField(blank=True)),
                ('size', models.BigIntegerField(default=0)),
                ('processing', models.CharField(choices=[('pending', 'Pending'), ('done', 'Done'), ('failed', 'Failed')], default='pending', max_length=8)),
                ('failure', models.TextField(blank=True, verbose_name='cause')),
                ('filing', models.CharField(choices=[('unfiled', 'Not filed yet'), ('review', 'In review'), ('automatic', 'Filed by a model'), ('confirmed', 'Filed by a person')], default='unfiled', max_length=10)),
                ('trashed_at', models.DateTimeField(null=True)),
                ('status', models.GeneratedField(db_persist=True, expression=models.Case(models.When(then=models.Value('trashed'), trashed_at__isnull=False), models.When(filing__in=['automatic', 'confirmed'], then=models.Value('archived')), models.When(processing='failed', then=models.Value('failed')), models.When(filing='review', then=models.Value('review')), default=models.Value('pending')), output_field=models.CharField(choices=[('pending', 'Pending'), ('review', 'In review'), ('archived', 'Archived'), ('failed', 'Failed'), ('trashed', 'In the bin')], max_length=8), verbose_name='status')),
                ('revision', models.PositiveIntegerField(default=0)),
                ('topics', django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), default=list, size=None)),
                ('label_source', models.CharField(blank=True, choices=[('import', 'Import'), ('review', 'Review'), ('bulk', 'Bulk acceptance'), ('spot_check', 'Spot check'), ('model', 'Model')], max_length=10)),
                ('suggested', django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), default=list, size=None)),
                ('ranking', models.JSONField(default=list)),
                ('confidence', models.FloatField(null=True)),
                ('worth', models.FloatField(default=0)),
                ('reason', models.CharField(blank=True, choices=[('no_model', 'There is no model for its language yet.'), ('no_evidence', 'Too few confirmed documents show that the model reaches the target.'), ('unsure', 'The model is not sure enough.'), ('few_cases', 'The suggested topic has too few confirmed documents.'), ('imprecise', 'The model is too often wrong about the suggested topic.'), ('tightened', 'Filing was tightened, because spot checks showed it to be under the target.'), ('retired_topic', "The model's choice is a topic that was retired."), ('empty', 'It has too little text to judge.'), ('garbled', 'Its text is garbled.'), ('wrong_language', 'Its text is not in its stated language.'), ('off_topic', 'It is unlike the documents of every topic.')], max_length=20)),
                ('similarity', models.FloatField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='received')),
                ('created_by', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('similar_to', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='library.document')),
            ],
            options={
                'verbose_name': 'document',
                'verbose_name_plural': 'documents',
            },
        ),
        migrations.CreateModel(
            name='FaultyFile',
            fields=[
                ('name', models.TextField(primary_key=True, serialize=False)),
                ('fault', models.CharField(choices=[('missing', 'Missing'), ('damaged', 'Damaged'), ('stray', 'Stray')], max_length=8)),
            ],
        ),
        migrations.CreateModel(
            name='Groundwork',
            fields=[
                ('language', models.CharField(max_length=8, primary_key=True, serialize=False)),
                ('seeds', models.CharField(blank=True, max_length=64)),
                ('unlabelled', models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='LabelChange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('language', models.CharField(max_length=8)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='LoginAttempt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('account', models.CharField(db_index=True, max_length=64)),
                ('origin', models.CharField(db_index=True, max_length=64)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Original',
            fields=[
                ('sha256', models.CharField(db_collation='C', max_length=64, primary_key=True, serialize=False)),
                ('size', models.BigIntegerField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='ProfileChange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('language', models.CharField(max_length=8)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Tally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('status', models.CharField(max_length=8)),
                ('filing', models.CharField(max_length=10)),
                ('reason', models.CharField(max_length=20)),
                ('language', models.CharField(max_length=8)),
                ('date', models.CharField(max_length=4)),
                ('topics', django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), size=None)),
                ('documents', models.BigIntegerField()),
                ('folded', models.BooleanField(db_default=False)),
            ],
        ),
        migrations.CreateModel(
            name='Verification',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('files', models.BigIntegerField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Content',
            fields=[
                ('document', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='content', serialize=False, to='library.document')),
                ('text', models.TextField(blank=True)),
                ('marc', models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name='DoubtfulLabel',
            fields=[
                ('document', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='doubt', serialize=False, to='library.document')),
                ('topics', django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), size=None)),
                ('suggested', django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), size=None)),
                ('strength', models.FloatField()),
                ('settled', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='Hold',
            fields=[
                ('document', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='hold', serialize=False, to='library.document')),
                ('seat', models.CharField(max_length=32)),
                ('until', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='WordPairs',
            fields=[
                ('document', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='library.document')),
                ('bits', models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name='Dismissal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.BigIntegerField()),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='library.document')),
                ('similar_to', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='library.document')),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=30, verbose_name='kind')),
                ('arguments', models.JSONField(default=dict)),
                ('queue', models.CharField(max_length=16)),
                ('status', models.CharField(choices=[('pending', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='pending', max_length=10, verbose_name='status')),
                ('progress', models.FloatField(default=0, verbose_name='progress')),
                ('step', models.TextField(blank=True, verbose_name='step')),
                ('result', models.JSONField(default=dict)),
                ('error', models.TextField(blank=True, verbose_name='cause')),
                ('cancel_requested', models.BooleanField(default=False)),
                ('attempts', models.SmallIntegerField(default=0)),
                ('lease', models.UUIDField(null=True)),
                ('lease_until', models.DateTimeField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='created')),
                ('started_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True, verbose_name='finished')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'job',
                'verbose_name_plural': 'jobs',
            },
        ),
        migrations.CreateModel(
            name='Comparison',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('language', models.CharField(max_length=8, verbose_name='language')),
                ('folds', models.PositiveSmallIntegerField(verbose_name='folds')),
                ('documents', models.PositiveIntegerField(default=0, verbose_name='documents')),
                ('digest', models.CharField(blank=True, max_length=64)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='created')),
                ('job', models.OneToOneField(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='comparison', to='library.job')),
            ],
            options={
                'verbose_name': 'comparison',
                'verbose_name_plural': 'comparisons',
            },
        ),
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField(verbose_name='name')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='created')),
                ('paths', models.JSONField(default=list)),
                ('signature', models.CharField(blank=True, max_length=64)),
                ('keep_until', models.DateTimeField(null=True)),
                ('options', models.JSONField(default=dict)),
                ('dry_run', models.BooleanField(default=False, verbose_name='dry run')),
                ('read_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True, verbose_name='finished')),
                ('undone_at', models.DateTimeField(null=True)),
                ('created', models.IntegerField(default=0, verbose_name='created')),
                ('updated', models.IntegerField(default=0, verbose_name='updated')),
                ('duplicates', models.IntegerField(default=0, verbose_name='duplicates')),
                ('failed', models.IntegerField(default=0, verbose_name='failed')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('job', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='library.job')),
                ('undo_job', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='library.job')),
                ('original', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='imports', to='library.original')),
            ],
            options={
                'verbose_name': 'import',
                'verbose_name_plural': 'imports',
            },
        ),
        migrations.AddField(
            model_name='document',
            name='original',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='documents', to='library.original'),
        ),
        migrations.CreateModel(
            name='Preferences',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('target_precision', models.FloatField(default=0.98, validators=[django.core.validators.MinValueValidator(0.5), django.core.validators.MaxValueValidator(0.999)], verbose_name='target precision')),
                ('spot_check_share', models.FloatField(default=0.02, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)], verbose_name='spot checks')),
                ('retrain_automatically', models.BooleanField(default=True, verbose_name='retrain automatically')),
                ('backup_days', models.PositiveSmallIntegerField(default=0)),
                ('backups_kept', models.PositiveSmallIntegerField(default=7, validators=[django.core.validators.MinValueValidator(1)])),
                ('verify_days', models.PositiveSmallIntegerField(default=7)),
                ('demo', models.BooleanField(default=False, editable=False)),
            ],
            options={
                'verbose_name': 'settings',
                'verbose_name_plural': 'settings',
                'constraints': [models.CheckConstraint(condition=models.Q(('id', 1)), name='one_row_of_preferences')],
            },
        ),
        migrations.CreateModel(
            name='SimilarityKey',
            fields=[
                ('pk', models.CompositePrimaryKey('key', 'document', blank=True, editable=False, primary_key=True, serialize=False)),
                ('key', models.BigIntegerField()),
                ('document', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='library.document')),
            ],
        ),
        migrations.CreateModel(
            name='Tightening',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('language', models.CharField(max_length=8)),
                ('floor', models.FloatField(null=True)),
                ('kept', models.FloatField()),
                ('target', models.FloatField()),
                ('checked', models.PositiveIntegerField()),
                ('right', models.PositiveIntegerField()),
                ('since', models.DateTimeField()),
                ('affected', models.PositiveIntegerField(default=0)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('lifted_at', models.DateTimeField(null=True)),
                ('lifted_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Token',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(blank=True, max_length=200, verbose_name='name')),
                ('digest', models.CharField(editable=False, max_length=64, unique=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tokens', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'token',
                'verbose_name_plural': 'tokens',
            },
        ),
        migrations.CreateModel(
            name='Topic',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=500, verbose_name='name')),
                ('key', models.TextField(editable=False)),
                ('names', models.JSONField(blank=True, default=dict)),
                ('alternative_names', models.JSONField(blank=True, default=dict)),
                ('seed_words', models.JSONField(blank=True, default=dict)),
                ('uri', models.CharField(blank=True, max_length=1000, verbose_name='URI')),
                ('uuid', models.UUIDField(default=uuid.uuid4, editable=False)),
                ('notation', models.CharField(blank=True, max_length=200, verbose_name='notation')),
                ('retired_at', models.DateTimeField(blank=True, editable=False, null=True)),
                ('undone', models.BooleanField(default=False, editable=False)),
                ('stamp', models.BigIntegerField(default=library.models.topics.new_stamp, editable=False)),
                ('imported', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='topics', to='library.import')),
                ('merged_into', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='library.topic')),
                ('parent', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='children', to='library.topic', verbose_name='broader topic')),
            ],
            options={
                'verbose_name': 'topic',
                'verbose_name_plural': 'topics',
            },
        ),
        migrations.CreateModel(
            name='TopicProfile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('language', models.CharField(max_length=8)),
                ('documents', models.PositiveIntegerField()),
                ('keywords', models.JSONField()),
                ('links', models.JSONField()),
                ('topic', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='profiles', to='library.topic')),
            ],
            options={
                'ordering': ['language'],
            },
        ),
        migrations.CreateModel(
            name='TrainedModel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('language', models.CharField(max_length=8, verbose_name='language')),
                ('version', models.PositiveIntegerField(verbose_name='version')),
                ('method', models.CharField(max_length=30, verbose_name='method')),
                ('options', models.JSONField(default=dict)),
                ('file', models.TextField(blank=True)),
                ('sha256', models.CharField(max_length=64)),
                ('documents', models.PositiveIntegerField(verbose_name='documents')),
                ('seconds', models.FloatField()),
                ('evaluation', models.JSONField(default=dict)),
                ('curve', models.JSONField(default=list)),
                ('details', models.JSONField(default=dict)),
                ('planned', models.JSONField(default=dict)),
                ('policy', models.JSONField(default=dict)),
                ('trade_off', models.JSONField(default=list)),
                ('active', models.BooleanField(default=False, verbose_name='active')),
                ('held', models.BooleanField(default=False, verbose_name='held')),
                ('automatic', models.BooleanField(default=False)),
                ('rejected', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='trained')),
                ('activated_at', models.DateTimeField(null=True)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'model',
                'verbose_name_plural': 'models',
            },
        ),
        migrations.CreateModel(
            name='Label',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('topics', django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), size=None)),
                ('source', models.CharField(choices=[('import', 'Import'), ('review', 'Review'), ('bulk', 'Bulk acceptance'), ('spot_check', 'Spot check'), ('model', 'Model')], max_length=10)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='labels', to='library.document')),
                ('imported', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='labels', to='library.import')),
                ('user', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('model', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='library.trainedmodel')),
            ],
        ),
        migrations.AddField(
            model_name='document',
            name='model',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='library.trainedmodel'),
        ),
        migrations.CreateModel(
            name='ComparisonResult',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('method', models.CharField(max_length=30)),
                ('options', models.JSONField(default=dict)),
                ('error', models.TextField(blank=True)),
                ('evaluation', models.JSONField(default=dict)),
                ('details', models.JSONField(default=dict)),
                ('policy', models.JSONField(default=dict)),
                ('training_seconds', models.FloatField(null=True)),
                ('test_seconds', models.FloatField(null=True)),
                ('test_documents', models.PositiveIntegerField(null=True)),
                ('comparison', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='results', to='library.comparison')),
                ('model', models.OneToOneField(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='comparison_result', to='library.trainedmodel')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Version',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fields', models.JSONField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='versions', to='library.document')),
                ('imported', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='versions', to='library.import')),
                ('original', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='versions', to='library.original')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Work',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('stage', models.CharField(choices=[('filing', 'Filing'), ('near_duplicates', 'Near Duplicates'), ('keywords', 'Keywords')], max_length=16)),
                ('priority', models.SmallIntegerField(choices=[(0, 'Express'), (1, 'Soon'), (2, 'Bulk'), (3, 'Again')])),
                ('size', models.BigIntegerField()),
                ('attempts', models.SmallIntegerField(default=0)),
                ('lease', models.UUIDField(null=True)),
                ('lease_until', models.DateTimeField(null=True)),
                ('document', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='work', to='library.document')),
            ],
        ),
        migrations.CreateModel(
            name='AuditEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('channel', models.CharField(choices=[('admin', 'Admin'), ('api', 'API'), ('command', 'Command'), ('worker', 'Worker')], max_length=8)),
                ('address', models.TextField(blank=True)),
                ('action', models.CharField(choices=[('add', 'Added a document'), ('update', 'Updated a document'), ('label', 'Gave topics'), ('undo_review', 'Undid a review'), ('edit', 'Edited a document'), ('dismiss', 'Kept a near-duplicate'), ('file_again', 'Had documents filed again'), ('trash', 'Moved to the bin'), ('restore', 'Restored from the bin'), ('purge', 'Purged'), ('import', 'Started an import'), ('undo_import', 'Undid an import'), ('cancel', 'Stopped a job'), ('topic', 'Saved a topic'), ('merge', 'Merged a topic'), ('retire', 'Retired a topic'), ('vocabulary', 'Imported a vocabulary'), ('train', 'Trained a model'), ('activate', 'Activated a model'), ('release', 'Released a model'), ('lift', 'Lifted a tightening'), ('settings', 'Changed the settings'), ('account', 'Saved an account'), ('password', 'Set a password'), ('login', 'Logged in'), ('token', 'Made a token'), ('revoke', 'Revoked a token'), ('backup', 'Made a backup'), ('restore_backup', 'Restored a backup'), ('mend', 'Mended a file'), ('set_aside', 'Set stray files aside')], max_length=20)),
                ('subject', models.TextField(blank=True)),
                ('documents', django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), default=list, size=None)),
                ('details', models.JSONField(default=dict)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'indexes': [models.Index(fields=['action', 'id'], name='audit_action'), models.Index(fields=['created_at'], name='audit_time'), django.contrib.postgres.indexes.GinIndex(fields=['documents'], name='audit_documents')],
            },
        ),
        migrations.CreateModel(
            name='Keywords',
            fields=[
                ('document', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='keywords', serialize=False, to='library.document')),
                ('texts', django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ('keys', django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
            ],
            options={
                'indexes': [django.contrib.postgres.indexes.GinIndex(fields=['keys', 'texts'], name='keywords_documents')],
            },
        ),
        migrations.CreateModel(
            name='SearchEntry',
            fields=[
                ('document', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='library.document')),
                ('terms', django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
                ('sequence', models.BinaryField()),
                ('spellings', models.BinaryField()),
                ('passages', django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
            ],
            options={
                'indexes': [django.contrib.postgres.indexes.GinIndex(fields=['terms'], name='search_terms')],
            },
        ),
        migrations.CreateModel(
            name='SpotCheck',
            fields=[
                ('document', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='spot_check', serialize=False, to='library.document')),
                ('topics', django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), size=None)),
                ('confidence', models.FloatField()),
                ('lot', models.FloatField()),
                ('round', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='checks', to='library.checkround')),
            ],
        ),
        migrations.CreateModel(
            name='ImportRow',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.IntegerField()),
                ('file', models.TextField()),
                ('number', models.IntegerField(null=True)),
                ('external_id', models.TextField(blank=True)),
                ('outcome', models.CharField(choices=[('created', 'Created'), ('updated', 'Updated'), ('duplicate', 'Duplicate'), ('failed', 'Failed')], max_length=10)),
                ('message', models.TextField(blank=True)),
                ('effect', models.CharField(blank=True, max_length=10)),
                ('undone', models.CharField(blank=True, max_length=10)),
                ('document_id', models.BigIntegerField(db_index=True, null=True)),
                ('imported', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='rows', to='library.import')),
            ],
            options={
                'indexes': [models.Index(condition=models.Q(('message', ''), _negated=True), fields=['imported', 'position'], name='import_row_remarks')],
                'constraints': [models.UniqueConstraint(fields=('imported', 'position'), name='import_row_once')],
            },
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['status', 'id'], name='job_status'),
        ),
        migrations.AddConstraint(
            model_name='tightening',
            constraint=models.UniqueConstraint(condition=models.Q(('lifted_at', None)), fields=('language',), name='one_tightening_a_language'),
        ),
        migrations.AddConstraint(
            model_name='topic',
            constraint=models.UniqueConstraint(condition=models.Q(('retired_at', None)), fields=('parent', 'key'), name='topic_name_among_siblings', nulls_distinct=False),
        ),
        migrations.AddConstraint(
            model_name='topic',
            constraint=models.UniqueConstraint(condition=models.Q(('uri', ''), _negated=True), fields=('uri',), name='topic_uri'),
        ),
        migrations.AddConstraint(
            model_name='topicprofile',
            constraint=models.UniqueConstraint(fields=('topic', 'language'), name='one_profile_a_language'),
        ),
        migrations.AddConstraint(
            model_name='trainedmodel',
            constraint=models.UniqueConstraint(fields=('language', 'version'), name='model_version'),
        ),
        migrations.AddConstraint(
            model_name='trainedmodel',
            constraint=models.UniqueConstraint(condition=models.Q(('active', True)), fields=('language',), name='one_active_model_a_language'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(fields=['fingerprint'], name='document_fingerprint'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(fields=['status', 'id'], name='document_status'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(fields=['created_at'], name='document_received'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(models.OrderBy(models.F('confidence'), descending=True, nulls_last=True), models.F('id'), condition=models.Q(('filing', 'review')), name='document_surest'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(condition=models.Q(('status', 'review')), fields=['-worth', 'id'], name='document_worth_in_review'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(fields=['language', 'id'], name='document_language'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=django.contrib.postgres.indexes.GinIndex(condition=models.Q(('filing', 'review')), fields=['suggested'], name='document_suggested'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=django.contrib.postgres.indexes.GinIndex(fields=['topics'], name='document_topics'),
        ),
        migrations.AddConstraint(
            model_name='document',
            constraint=models.UniqueConstraint(fields=('external_id', 'source'), name='document_id_within_source'),
        ),
        migrations.AddConstraint(
            model_name='document',
            constraint=models.UniqueConstraint(condition=models.Q(('external_id', None)), fields=('fingerprint',), name='document_without_id_once'),
        ),
        migrations.AddIndex(
            model_name='work',
            index=models.Index(fields=['stage', 'priority', 'document'], name='work_in_order'),
        ),
        migrations.AddConstraint(
            model_name='work',
            constraint=models.UniqueConstraint(fields=('document', 'stage'), name='work_once_a_stage'),
        ),
    ]
