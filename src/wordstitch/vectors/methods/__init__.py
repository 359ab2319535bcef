"""The methods that learn a `Space`, a paper each.

A new method is one file here, with a function from `Training` to `Space`, and one line in the
table of `vectors/method_table.py`.
"""
