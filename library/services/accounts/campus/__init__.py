"""Logging in through the campus's OpenID Connect provider."""
