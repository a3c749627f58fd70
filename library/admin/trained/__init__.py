"""Pages for models: evaluations, comparisons and settings."""
