"""Bytes to text or records, and back. One module a format; no database."""
