"""One kind of parse, whoever made it.

A `Parser` gives sentences a `Parse`: tags, heads and relations. `Links` are its arcs as they are
counted. The decoders are Eisner's (1996) algorithm and Viterbi's.
"""
