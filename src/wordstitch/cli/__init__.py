"""The command line: the only code that prints.

A command parses its options, calls one method of `Model` and prints the rows. A new command is one
file here, and one entry in the table of `app.py`.
"""
