"""Lexical semantic change: which words changed, when, and how surely.

`usage` measures the shift of a word's use vectors, and `permutation` tests it by document (Besag
and Clifford 1991). `measures` has the classic scores, such as Procrustes (Hamilton et al. 2016).
"""
