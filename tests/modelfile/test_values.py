"""Every kind of value comes back as it went in."""

import enum
import json
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from nltk.tree import ImmutableTree, ParentedTree, Tree
from scipy import sparse
from sklearn.svm import SVC

from structk import DataError
from structk.kernels import RBF, Linear, Polynomial
from structk.modelfile.decoding import decode
from structk.modelfile.encoding import Encoder

labels = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text()
    | st.binary(),
    lambda inner: st.lists(inner, max_size=3).map(tuple),
    max_leaves=5,
)


def through(value, **functions):
    encoder = Encoder()
    text = json.dumps(encoder.encode(value)).encode()
    return decode(text, memoryview(b"".join(encoder.arrays)), functions)


@given(st.recursive(labels, lambda x: st.lists(x) | st.dictionaries(labels, x), max_leaves=10))
def test_plain_values_keep_their_types(value):
    assert repr(through(value)) == repr(value)


def test_other_builtins():
    values = [{1, "a"}, frozenset([(1, 2)]), {"tuple": [1]}, float("inf")]
    assert through(values) == values
    assert repr(through([np.int32(3), np.str_("a"), np.bool_(True), range(2)])) == (
        "[3, 'a', True, [0, 1]]"
    )


@given(
    arrays.arrays(
        st.sampled_from(["?", "i1", "u2", ">i4", "i8", "f4", "f8", ">f8", "U3", "S2"]),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_arrays(array):
    for given_array in (array, array.T):
        back = through(given_array)
        assert back.dtype == array.dtype.newbyteorder("=")
        assert back.shape == given_array.shape
        assert back.flags.writeable
        np.testing.assert_array_equal(back, given_array)


def test_object_arrays_keep_tuples_whole():
    array = np.fromiter([(1, 2), (3, 4)], object)
    assert through(array).shape == (2,)
    assert through(array).tolist() == [(1, 2), (3, 4)]


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csr_matrix, sparse.coo_array])
def test_sparse(kind):
    matrix = kind(([1.5, 2.5], ([0, 2], [1, 3_000_000_000])), shape=(3, 4_000_000_000))
    back = through(matrix)
    assert type(back) is type(matrix.tocsr())
    assert back.shape == matrix.shape
    assert [back.data.tolist(), back.indices.tolist(), back.indptr.tolist()] == [
        [1.5, 2.5],
        [1, 3_000_000_000],
        [0, 1, 1, 2],
    ]


@pytest.mark.parametrize("kind", [Tree, ImmutableTree, ParentedTree])
def test_trees(kind):
    tree = kind("S", [kind("a (b", ["two words", ("word", "TAG")]), kind(3, []), "x"])
    assert through(tree) == tree


def test_a_deep_tree():
    tree = "leaf"
    for level in range(20_000):
        tree = Tree(level, [tree])
    node = through(tree)
    for level in reversed(range(20_000)):
        assert node.label() == level
        (node,) = node
    assert node == "leaf"


@given(st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]), st.data())
def test_graphs(kind, data):
    attributes = st.dictionaries(st.sampled_from(["label", "weight", 7]), labels)
    nodes = data.draw(st.lists(labels.filter(lambda x: x is not None), min_size=1, unique=True))
    ends = st.sampled_from(nodes)
    graph = kind(name="g")
    graph.add_nodes_from((node, data.draw(attributes)) for node in nodes)
    graph.add_edges_from(data.draw(st.lists(st.tuples(ends, ends, attributes))))
    back = through(graph)
    assert type(back) is kind
    assert list(back) == list(graph)
    assert nx.utils.graphs_equal(back, graph)


def test_vectors_on_nodes():
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, dict(enumerate(np.eye(3))), "attributes")
    np.testing.assert_array_equal([v for _, v in through(graph).nodes("attributes")], np.eye(3))
    assert len(through(nx.Graph())) == 0


def test_biopython():
    sequence, record = through([Seq("ACGT"), SeqRecord(Seq("GG"), id="peak1")])
    assert (type(sequence), sequence) == (Seq, "ACGT")
    assert (record.id, record.seq) == ("peak1", "GG")


def test_pandas():
    frame = pd.DataFrame({"text": ["a", "b"], "size": [1.5, 2]})
    assert through(frame).to_dict("records") == frame.to_dict("records")
    assert through(frame["text"]).tolist() == ["a", "b"]


def test_a_random_generator_goes_on_where_it_was():
    generator = np.random.RandomState(3)
    generator.normal()
    assert through(generator).normal(size=3).tolist() == generator.normal(size=3).tolist()


def test_embeddings_are_stored_once():
    matrix = np.random.default_rng(0).normal(size=(100, 4))
    embeddings = {f"word{i}": row for i, row in enumerate(matrix)}
    other = {word: -row for word, row in embeddings.items()}
    encoder = Encoder()
    encoder.encode([embeddings, dict(embeddings)])
    assert sum(part.nbytes for part in encoder.arrays) == matrix.nbytes
    back = through([other, embeddings, dict(embeddings)])
    np.testing.assert_array_equal([list(b.values()) for b in back], [-matrix, matrix, matrix])


def test_kernels():
    kernel = RBF(0.3, base=Polynomial(2)) + 2 * Linear() * Linear()
    assert through(kernel) == kernel


def overlap(x, y):
    return len(set(x) & set(y))


def test_a_named_function_is_handed_back():
    assert through([overlap], overlap=len) == [len]
    with pytest.raises(DataError, match=r'functions=\{"overlap": overlap\}'):
        through([overlap])


class Own(Linear):
    pass


@pytest.mark.parametrize(
    "value",
    [
        lambda x: x,
        partial(overlap, "a"),
        SVC(),
        Own(),
        object(),
        enum.IntEnum("Colour", "red").red,
        np.array([1j]),
        [np.sum, sum],
        nx.Graph(when=object()),
    ],
)
def test_anything_else_is_refused(value):
    with pytest.raises(TypeError, match=r"can't hold|two functions"):
        Encoder().encode(value)


def test_a_cycle_is_refused():
    cycle = []
    cycle.append(cycle)
    with pytest.raises(ValueError, match="nested"):
        Encoder().encode(cycle)


def test_a_sum_of_a_hundred_kernels():
    kernel = sum(RBF(gamma) for gamma in range(1, 101))
    assert repr(through(kernel)) == repr(kernel)
