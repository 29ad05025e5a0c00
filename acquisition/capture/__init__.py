"""Recording from a spectrometer, on the computer beside the torch. It needs no database."""
