"""The audit: a random sample of the rows that the model is not trained on, and what it says of the model."""
