from itertools import count

import pytest

from structk import read


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes in a new file, whose name gives no hint of its format."""
    numbers = count(1)

    def save(content, name=None):
        path = tmp_path / (name or f"file{next(numbers)}")
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def parse(write):
    return lambda content, **options: read(write(content), **options)
