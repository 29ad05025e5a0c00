"""The four methods of inspection, which name both recordings and requirements."""

from django.db import models


class Kind(models.TextChoices):
    SPECTRA = "spectra", "Plasma spectra"
    POWER = "power", "Power log"
    SCAN = "scan", "Ultrasonic scan"
    RADIOGRAPH = "radiograph", "Radiograph"
