"""The Django app: what the library stores and does."""
