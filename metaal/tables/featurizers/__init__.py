"""One featurizer for each kind of column. Each is fitted when made, and can be stored as data."""
