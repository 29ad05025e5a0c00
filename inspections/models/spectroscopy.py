"""Recipes for the analysis of spectra, and the band selections that lead to them."""
