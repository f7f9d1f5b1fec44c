import os
import signal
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


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_is_heard():
    """A shell's background job starts with SIGINT ignored, and would pass that on."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which may not be shipped with the project."""
    if not os.environ.get("STRUCTK_DATA"):
        pytest.skip("STRUCTK_DATA isn't set")
    return Path(os.environ["STRUCTK_DATA"])
