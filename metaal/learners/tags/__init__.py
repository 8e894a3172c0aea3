"""Learners for several tags in a row: the default one, and any scikit-learn classifier."""
