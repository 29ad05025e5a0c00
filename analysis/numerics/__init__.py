"""The science, as plain NumPy: nothing here knows Django, Celery or Plotly."""
