"""Which word goes here: word sketches (Kilgarriff et al. 2004) and the slot predictor.

The predictor is a small network over dependency contexts (Levy and Goldberg 2014), corrected by
counts. `learn` trains it, and `SlotModel` answers `sketch` and `fill`.
"""
