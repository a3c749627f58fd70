"""OAI-PMH in both directions: what the library offers, and taking other repositories' records."""
