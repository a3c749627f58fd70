"""The Celery app, its tasks and schedule, and `serve`, which runs all the processes."""
