"""Classmark beside its peers, on the same data in the same run: `python -m benchmarks.peers`.

It installs Annif and fastText in an environment of their own. Annif needs NLTK's `punkt_tab`: offline, name its folder
in NLTK_DATA. The score is micro-F1. Classmark's training includes its folds, calibration and evaluation.
"""
