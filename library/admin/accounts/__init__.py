"""Pages for logging in, accounts and tokens."""
