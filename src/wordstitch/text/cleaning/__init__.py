"""Cleaning that a document itself can justify: licences, running heads and line-end hyphens.

Each kind only finds `Cut`s in a text. `passages.py` tokenizes the text without them and then puts
them back between or inside the tokens, so that the stored text stays verbatim.
"""
