"""Inflected forms, grouped on demand from spelling and word vectors alone.

Words that differ by a regular change of affix are scored by their vectors and by how much that
change behaves like inflection, then clustered (after Schone and Jurafsky 2000, and Soricut and Och
2015). `induction.induce_forms` is the way in.
"""
