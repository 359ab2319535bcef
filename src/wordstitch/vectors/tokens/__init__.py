"""Vectors for words in context: SIF use vectors, contextual states, and features for taggers."""
