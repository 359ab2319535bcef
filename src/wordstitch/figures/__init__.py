"""Plots and diagrams, drawn from result tables."""
