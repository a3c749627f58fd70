"""The stored files: originals, and checking them."""
