"""Pages that explain a fit of spectra, select bands and keep recipes."""
