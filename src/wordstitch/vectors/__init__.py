"""Word vectors. A `Space` is words with their vectors, and `WordVectors` looks up what is typed.

`methods` learn a space, `tokens` makes vectors for words in context, and `formats` reads and writes
other tools' files.
"""
