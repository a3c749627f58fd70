"""A record's values, whichever format they came in."""
