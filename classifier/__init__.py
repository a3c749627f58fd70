"""Text in, topics out. Plain Python: no Django, no Celery, no database."""
