"""Other tools' files of vectors: word2vec, GloVe, TensorFlow's projector and SWELL."""
