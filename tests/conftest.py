import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which may not be shipped with the project."""
    if not os.environ.get("STRUCTK_DATA"):
        pytest.skip("STRUCTK_DATA isn't set")
    return Path(os.environ["STRUCTK_DATA"])
