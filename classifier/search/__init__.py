"""What the search index holds, and how a query is read and answered."""
