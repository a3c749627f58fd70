"""Taking records in: uploads, imports and undoing them."""
