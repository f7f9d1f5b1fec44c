import pytest

from tests.fuzz.readers import TEXTS, fuzz

pytest.importorskip("rdkit")


@pytest.mark.parametrize(("format", "text"), TEXTS, ids=[format for format, _ in TEXTS])
def test_the_undamaged_files_are_recognised(parse, format, text):
    assert parse(text)._formats == (format,)


def test_damaged_files_are_read_or_refused_clearly():
    assert 200 < fuzz(1000, seed=0) < 800
