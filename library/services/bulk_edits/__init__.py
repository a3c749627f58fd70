"""One change to many documents: previewing it, carrying it out and undoing it."""
