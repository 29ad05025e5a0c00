import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    """The folder of sample recordings, which are other people's files and not in the project."""
    if not (folder := os.environ.get("SEAMLINE_SAMPLES")):
        pytest.skip("Set SEAMLINE_SAMPLES to the folder of sample recordings.")
    return Path(folder).resolve()
