import shutil

import pytest

from structk import DataError, read

FILES = {
    "A": "1, 2\n2, 1\n2, 1\n4, 5\n5, 4\n5, 5\n",
    "graph_indicator": "1\n1\n1\n2\n2\n",
    "graph_labels": "1\n-1\n",
    "node_labels": "7\n8\n7\n0\n1\n",
    "node_attributes": " 1.5, 0\n2,0\n3,0\n4,0\n5,-1\n",
    "edge_labels": "3\n3\n3\n4\n4\n5\n",
}


@pytest.fixture
def folder(write):
    def save(**changes):
        files = {part: text for part, text in (FILES | changes).items() if text is not None}
        paths = [write(text, f"TOY/TOY_{part}.txt") for part, text in files.items()]
        return paths[0].parent

    return save


@pytest.mark.parametrize("zipped", [False, True])
def test_a_set_worked_by_hand(folder, zipped):
    path = folder()
    data = read(shutil.make_archive(path, "zip", path.parent, "TOY") if zipped else path)
    first, second = data.X
    assert data.y.tolist() == [1, -1]
    assert dict(first.nodes(data="label")) == {0: 7, 1: 8, 2: 7}
    assert list(first.edges(data="label")) == [(0, 1, 3)]
    assert list(second.edges(data="label")) == [(0, 1, 4), (1, 1, 5)]
    assert second.nodes[1]["attributes"].tolist() == [5, -1]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": "1, 2\n\n1, 9\n"}, "TOY_A.txt, line 3: nodes are numbered 1 to 5"),
        ({"A": "1, 4\n"}, "line 1: this edge joins two graphs"),
        ({"A": "1, 2\n1, x\n"}, "line 2: expected 2 whole numbers"),
        ({"A": "1, 2.5\n"}, "line 1: expected 2 whole numbers"),
        ({"A": None}, "TOY_A.txt is missing"),
        ({"graph_indicator": "1\n1\n1\n2\n2000000000\n"}, "line 5: graphs are numbered 1 to 2"),
        ({"node_labels": "1\n"}, "has 1 rows, but there are 5 nodes"),
        ({"node_attributes": "1\n2\nnan\n4\n5\n"}, "line 3: expected 1 finite number"),
        ({"graph_indicator": None}, "one TUDataset"),
    ],
)
def test_damage(folder, changes, message):
    with pytest.raises(DataError, match=message):
        read(folder(**changes))


@pytest.mark.parametrize(
    ("name", "counts"), [("MUTAG", (188, 3371, 3721)), ("IMDB-BINARY", (1000, 19773, 96531))]
)
def test_published_counts(data, name, counts):
    graphs = read(data / f"graphs/{name}.zip").X
    assert (len(graphs), sum(map(len, graphs)), sum(g.size() for g in graphs)) == counts


def test_targets_for_regression(folder):
    assert read(folder(graph_labels=None, graph_attributes="0.5\n2\n")).y.tolist() == [0.5, 2]
    path = folder(graph_labels=None, graph_attributes="1, 2\n3, 4\n", edge_attributes="9\n" * 6)
    with pytest.raises(DataError, match="2 attributes; pass label=NUMBER"):
        read(path)
    data = read(path, label=2)
    assert (data.y.tolist(), data.X[1].graph["attributes"].tolist()) == ([2, 4], [3, 4])
    assert data.X[0].edges[0, 1]["attributes"].tolist() == [9]


def test_whole_numbers_as_numpy_saves_them(folder):
    graph = read(folder(A="1.0e+00 2.0e+00\n", edge_labels="3.0\n")).X[0]
    assert repr(list(graph.edges(data="label"))) == "[(0, 1, 3)]"
