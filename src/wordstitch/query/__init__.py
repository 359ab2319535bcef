"""Asking the corpus: `search` turns what a user typed into `Matches`, which the rest summarise.

`syntax` and `cql` give a `pattern`; `resolving` makes `terms` of its tests; `automaton` follows it.
`values`, `regexes` and `case_matching` compare a test's value; `diagnostics` names what it misses.
`concordance` gives KWIC lines, `word_list` and `frequency` count, and `collocation` has the
association measures (Evert 2008).
"""
