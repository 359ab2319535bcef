"""A grammar for other tools: Brown cluster paths and Link Grammar dictionaries."""
