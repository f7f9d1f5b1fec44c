import numpy as np
import pandas as pd
import pytest
import zarr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.decomposition import KernelPCA

from structk import DataError, plot
from structk.kernels import RBF, Linear, Spectrum
from tests.plot.drawn import legend, texts

X, Y = [[1.0], [2.0], [3.0], [4.0], [5.0]], ["b", "a", "b", "a", "b"]
K = np.outer(X, X)


def image(ax):
    return np.asarray(ax.images[0].get_array())


@pytest.mark.parametrize(
    "given", [(Linear(), X), (K,), (K.tolist(),), (pd.DataFrame(K),), (sparse.coo_array(K),)]
)
def test_the_matrix_is_ordered_by_class(given, ax):
    assert plot.gram(*given, Y, ax=ax) is ax
    assert_array_equal(image(ax), np.outer([2, 4, 1, 3, 5], [2, 4, 1, 3, 5]))
    assert [label.get_text() for label in ax.get_yticklabels()] == ["a", "b"]
    assert ax.get_yticks().tolist() == [0.5, 3]
    assert ax.lines[0].get_ydata()[0] == 1.5


def test_without_labels_or_axes():
    assert_array_equal(image(plot.gram(K)), K)


def test_quantities_order_the_matrix_and_colour_the_map(ax):
    y = [0.5, 0.4, 0.3, 0.2, 0.1]
    assert_array_equal(image(plot.gram(K, y=y)), K[::-1, ::-1])
    dots = plot.embedding(K, y, ax=ax).collections[0]
    assert abs(np.corrcoef(dots.get_offsets()[:, 0], dots.get_array())[0, 1]) == pytest.approx(1)


def test_rows_and_columns_have_their_own_labels(ax):
    plot.gram(K[:2], ["z", "y"], column_y=Y, ax=ax)
    assert_array_equal(image(ax), np.outer([2, 1], [2, 4, 1, 3, 5]))


@pytest.mark.parametrize("stored", [np.asarray, zarr.array])
def test_a_sample_keeps_every_class(stored, ax):
    y, numbers = np.array(["c"] * 150 + ["a"] * 149 + ["b"]), np.arange(300.0)
    plot.gram(stored(numbers[:, None] + 1000 * numbers), y, max_items=20, ax=ax)
    kept = (image(ax).diagonal() / 1001).astype(int)
    assert_array_equal(image(ax), kept[:, None] + 1000 * kept)
    assert "".join(y[kept]) == "a" * 9 + "b" + "c" * 10
    assert ax.get_xlabel() == "a sample of 20 of 300 items"


def test_a_fault_in_a_sample_is_placed_in_the_whole(ax):
    with pytest.raises(DataError, match="item 99"):
        plot.gram(Spectrum(1), ["ab"] * 99 + [None], max_items=5, ax=ax)


@pytest.mark.parametrize("n", [30, 260])
def test_the_map_is_scikit_learns_kernel_pca(n, ax):
    items = np.random.default_rng(0).normal(size=(n, 3)) * [3, 2, 1]
    y = np.where(items[:, 0] > 0, "right", "left")
    dots = plot.embedding(RBF(0.05), items, y, ax=ax).collections[0]
    peer = KernelPCA(kernel="rbf", gamma=0.05)
    expected, points = np.abs(peer.fit_transform(items)[:, :2]), np.abs(dots.get_offsets())
    mine, theirs = np.argsort(points[:, 0]), np.argsort(expected[:, 0])
    assert_allclose(points[mine], expected[theirs], atol=1e-7)
    assert f"{peer.eigenvalues_[1] / peer.eigenvalues_.sum():.1%}" in ax.get_ylabel()
    keys = {key.get_label(): key.get_color() for key in ax.get_legend().legend_handles}
    assert_allclose(dots.get_facecolor()[mine, :3], [keys[name][:3] for name in y[theirs]])


@pytest.mark.parametrize(
    "matrix", [np.ones((1, 1)), np.zeros((3, 3)), np.ones((250, 250)), np.eye(250), -K, K * 1e300]
)
def test_degenerate_matrices_are_drawn(matrix, ax):
    assert np.isfinite(plot.embedding(matrix, ax=ax).collections[0].get_offsets()).all()
    assert "kernel value" in texts(plot.gram(matrix))


def test_very_many_classes_stay_legible(ax):
    y = [f"class {i}" for i in range(200)] + ["most"] * 50
    assert legend(plot.embedding(np.eye(250), y, ax=ax))[-2:] == ["most", "183 more"]
    names = [label.get_text() for label in plot.gram(np.eye(250), y).get_yticklabels()]
    assert "most" in names
    assert len(names) <= 32


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ((["ab", "cd"],), "a kernel followed by its items"),
        (([[1, 2], [3]],), "matrix of numbers"),
        ((Linear(),), "give its items"),
        ((Spectrum(), []), "no items"),
        ((K, X, Y), "a matrix and labels"),
        ((K, Y[:2]), "each of 5 items"),
        ((K, ["a", None, "b", "a", "a"]), "item 1: its label is missing"),
        ((K, np.array(["a", 1, "b", "a", "a"], object)), "mixes labels"),
        ((np.where(K == 6, np.nan, K),), "nan in row 1, column 2"),
        ((K[:2],), "2 by 5"),
    ],
)
def test_bad_input_is_named(given, message):
    with pytest.raises(ValueError, match=message):
        plot.embedding(*given)
