"""Topics proposed for documents that have none: the groups among them, and what each is about."""
