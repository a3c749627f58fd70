"""Backups. A whole one is a single file (`archive`). A scheduled one is a snapshot, which shares copies with others.

`source` reads the library, `making` and `snapshots` write the two kinds, `restoring` reads either back, and `rotation`
keeps the last few snapshots.
"""
