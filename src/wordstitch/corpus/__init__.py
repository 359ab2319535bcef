"""The encoded corpus, and the ways to choose a part of it.

`Corpus` holds token ids, the verbatim text and the documents' fields. A `Layer` gives each token a
label, a `Subcorpus` is a set of token ranges, and `Periods` are subcorpora to compare.
"""
