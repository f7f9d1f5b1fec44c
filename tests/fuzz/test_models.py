import pytest

from tests.fuzz.models import TARGETS, fuzz


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.__name__)
def test_damage_gives_a_result_or_a_clear_error(target, tmp_path):
    assert 0 < fuzz(target, tmp_path, 200, seed=0) < 200
