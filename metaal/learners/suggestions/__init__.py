"""Learning from suggested labels that may be wrong, and from the answers that check some of them."""
