"""Sparse tables of words against their contexts: windows, positions, documents, n-grams, links."""
