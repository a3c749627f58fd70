"""What happened in a period, for whoever has to account for it."""
