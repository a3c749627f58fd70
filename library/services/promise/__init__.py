"""What may be archived without a person: active models, spot checks and tightenings."""
