"""From the files people have to `Passage`s, and through `Reading` to batches of `Tokens`.

A new input format is one file here, with a function that yields passages, and one line in the
table of `formats.py`. A reader opens its file only through `files.py`.
"""
