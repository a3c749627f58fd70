"""The lists of reference managers and citation databases."""
