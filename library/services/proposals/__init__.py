"""Topics proposed for the documents that have none, and what a librarian does with them."""
