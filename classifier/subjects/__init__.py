"""Suggestions from a thesaurus or a large classification.

No concept has a model of its own. A text's candidates come from its similar records, the concepts' profiles and their
names, and one small network ranks them by that evidence. So a concept needs no record, and a new record counts at once.
"""
