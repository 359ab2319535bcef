"""What a user has taught a model: annotated sentences, and tables of tags, lemmas and senses.

A model keeps each file byte for byte, and beside the files the rows of them that are in force.
`reading` checks one file, `merging` lays it over the earlier ones, and `Lessons` holds the result.
"""
