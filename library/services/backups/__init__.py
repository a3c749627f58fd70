"""Backups: `archive` is the file's format, `making` writes one, `restoring` reads one back, `rotation` keeps a few."""
