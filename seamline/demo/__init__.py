"""A simulated shop with the papers' cases, for trying Seamline."""
