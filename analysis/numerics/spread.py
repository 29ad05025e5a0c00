"""A spread that outliers hardly move."""

MAD_TO_SIGMA = 1.48  # From the median absolute deviation to a normal distribution's sigma.
