"""Encoding a corpus as its batches arrive: token columns, documents, dates and metadata."""
