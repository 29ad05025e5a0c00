"""Running analyses and training models, and the pages that explain their results."""
