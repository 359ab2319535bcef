"""Numerical tools that know nothing of language, each written once.

Ragged arrays, top-k cosine search, PCA, k-means, ridge and logistic regression, Adam and Adagrad,
and the Benjamini-Hochberg correction. Look here before writing a helper.
"""
