"""One module for each format that metaal reads."""
