"""The default learner for entities: a conditional random field over word vectors and word shapes."""
