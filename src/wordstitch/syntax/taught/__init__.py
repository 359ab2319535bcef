"""A tagger and a dependency parser from a few annotated sentences, or from example words.

`profiles` sums up what the raw corpus says of each word, so that a few labelled words speak for
many (Stratos and Collins 2015). Over them `training` fits a linear-chain CRF for tags, a
second-order tree CRF for heads and a classifier for relations, all of which take partial
annotation. `TaughtParser` serves the result, `validation` scores it, and `picking` chooses the
sentences to annotate next. Only `records`, `examples`, `batch` and `parser` load without Numba.
"""
