"""Learning a grammar: profile the words, cluster them, link the text, and keep the MDL classes."""
