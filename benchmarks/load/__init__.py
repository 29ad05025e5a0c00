"""Twenty users at work, in a quiet shop and then beside an import, a dossier and a re-analysis."""
