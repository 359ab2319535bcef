"""The stages in order, from input to a model folder. Trainers return values; these store them."""
