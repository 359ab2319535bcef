"""The folder that holds a model: versioned parts of arrays and tables, whole or not at all.

`folder` and `part` read, `writing` and `part_writer` build, and `replacing` puts a new folder in
place. `records` maps each field of a dataclass to its stored name.
"""
