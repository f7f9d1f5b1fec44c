from pathlib import Path

import numpy as np
import pytest

import structk
from structk.explain.variants import variant_effects
from tests.cli.conftest import random_dna

REFERENCE, ALTERNATIVE = random_dna(7, 5, "GATTACAGGC"), random_dna(7, 5, "GATTTCAGGC")
IDS = ["rs1", "rs2", "rs2", "rs3", "rs4", "rs5", "rs2"]


def write(name, sequences, order):
    Path(name).write_text("".join(f">{IDS[i]}\n{sequences[i]}\n" for i in order))


@pytest.fixture(autouse=True)
def _model(run, dna, monkeypatch):
    monkeypatch.setattr("structk.cli.inputs._BLOCK", 2)
    run("train a=a.fa b=b.fa -o m -C 1 --kernel 'GappedKmer(length=6, k=4, max_mismatches=2)'")
    write("ref.fa", REFERENCE, range(7))


@pytest.mark.parametrize("method", ["score", "deltasvm"])
def test_records_are_paired_by_id_and_repeated_ids_in_order(run, method):
    write("alt.fa", ALTERNATIVE, [5, 1, 4, 2, 6, 3, 0])
    result = run(f"variants m ref.fa alt.fa --method {method}")
    expected = variant_effects(structk.load("m"), REFERENCE, ALTERNATIVE, target="a", method=method)
    assert [row["id"] for row in result.rows] == IDS
    np.testing.assert_allclose(result.column("effect:a"), expected, rtol=1e-6)
    assert (expected < 0).all()  # each breaks the motif


def test_an_id_without_a_partner(fails):
    write("alt.fa", ALTERNATIVE, [0, 1, 2, 4, 5, 6])
    assert "ref.fa, line 7: 'rs3' has no partner in alt.fa" in fails("variants m ref.fa alt.fa")
    assert "ref.fa, line 7: 'rs3' has no partner in the" in fails("variants m alt.fa ref.fa -o e")


def test_a_bad_letter_is_found_in_its_own_file(fails):
    write("alt.fa", [*ALTERNATIVE[:6], "ACGTEACGT"], [5, 1, 4, 2, 6, 3, 0])
    assert "alt.fa, line 9" in fails("variants m ref.fa alt.fa")
