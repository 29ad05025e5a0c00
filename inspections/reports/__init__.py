"""A PDF for each weld, and dossiers that gather them."""
