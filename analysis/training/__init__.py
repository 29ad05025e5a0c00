"""Teaching scan classifiers from the shop's own labels."""
