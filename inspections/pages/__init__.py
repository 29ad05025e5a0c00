"""The everyday pages: dashboard, lists, the review queue, the register and accounts."""
