"""The graph kernels, written out from their definitions."""

from collections import Counter


def dot(a, b):
    return sum(count * b[feature] for feature, count in a.items())


def label(data, name):
    return ("labelled", data[name]) if name is not None and data else ("unlabelled",)


def arcs(graph, node):
    """(neighbour, attributes) for each edge that leaves a node."""
    return [(other, data) for _, other, data in graph.edges(node, data=True)]


def colour_counts(graph, n_iter, node_label="label", edge_label=None):
    colours = {node: label(data, node_label) for node, data in graph.nodes(data=True)}
    counts = Counter(colours.values())
    for _ in range(n_iter):
        around = {
            node: Counter((label(data, edge_label), colours[to]) for to, data in arcs(graph, node))
            for node in graph
        }
        colours = {node: (colours[node], frozenset(around[node].items())) for node in graph}
        counts.update(colours.values())
    return counts


def weisfeiler_lehman(x, y, **parameters):
    return dot(colour_counts(x, **parameters), colour_counts(y, **parameters))
