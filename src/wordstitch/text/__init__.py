"""From a string to tokens and sentences.

`Tokenizer` holds a model's rules. A `Passage` is a stretch of input, and `Tokens` the one batch of
tokenized text, whether for a corpus or for a query. `affixes` gives the pieces of a spelling.
"""
