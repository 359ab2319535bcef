"""Weighting and factorising count tables.

PPMI (Levy, Goldberg and Dagan 2015), randomized SVD (Halko, Martinsson and Tropp 2011), and CCA
(Dhillon, Foster and Ungar 2015; Stratos, Collins and Hsu 2015).
"""
