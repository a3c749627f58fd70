"""A trained model, its file, and what it may archive."""
