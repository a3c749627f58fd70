"""Training and comparing models, and deciding when to."""
