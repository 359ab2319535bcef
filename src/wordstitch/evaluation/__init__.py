"""Scores beside baselines: on a gold file, a task each, or without one, on halves of the corpus."""
