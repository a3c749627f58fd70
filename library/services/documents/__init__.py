"""Documents that the library holds: their labels, edits, keywords and counts, and the bin."""
