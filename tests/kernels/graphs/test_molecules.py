import pytest

import structk
from structk.kernels import NSPDK, RandomWalk, WeisfeilerLehman
from structk.workflow.defaults import default_kernel

pytest.importorskip("rdkit")


@pytest.fixture
def molecules(tmp_path):
    """Benzene, cyclohexane, and benzene written with alternating bonds."""
    path = tmp_path / "rings.csv"
    path.write_text("smiles,label\nc1ccccc1,a\nC1CCCCC1,b\nC1=CC=CC=C1,a\n")
    return structk.read(path).X


def test_the_default_kernel_tells_benzene_from_cyclohexane(molecules):
    # Of six rounds, only the first has the same colours in both.
    assert default_kernel(molecules, "graph", {})(molecules)[0] == pytest.approx([1, 1 / 6, 1])


@pytest.mark.parametrize("kind", [WeisfeilerLehman, NSPDK, RandomWalk])
def test_bonds_count_only_when_asked_for(molecules, kind):
    assert kind()(molecules)[0] == pytest.approx([1, 1, 1])
    assert kind(edge_label="label")(molecules)[0, 1] < 0.97
