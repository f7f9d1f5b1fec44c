"""The graph kernels, written out from their definitions."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations, product
from math import sqrt

import networkx as nx
import numpy as np
from scipy.linalg import expm
from scipy.special import factorial


def dot(a, b):
    return sum(count * b[feature] for feature, count in a.items())


def label(data, name):
    return ("labelled", data[name]) if name is not None and data else ("unlabelled",)


def arcs(graph, node):
    """(neighbour, attributes) for each edge that leaves a node."""
    return [(other, data) for _, other, data in graph.edges(node, data=True)]


def colours(graph, n_iter, node_label="label", edge_label=None):
    """For each round, each node's colour."""
    rounds = [{node: label(data, node_label) for node, data in graph.nodes(data=True)}]
    for _ in range(n_iter):
        last = rounds[-1]
        around = {
            node: Counter((label(data, edge_label), last[to]) for to, data in arcs(graph, node))
            for node in graph
        }
        rounds.append({node: (last[node], frozenset(around[node].items())) for node in graph})
    return rounds


def colour_counts(graph, n_iter, **labels):
    return Counter(colour for each in colours(graph, n_iter, **labels) for colour in each.values())


def weisfeiler_lehman(x, y, **parameters):
    return dot(colour_counts(x, **parameters), colour_counts(y, **parameters))


def assignment(x, y, **parameters):
    return (colour_counts(x, **parameters) & colour_counts(y, **parameters)).total()


def vertex_histogram(x, y, node_label, edge_label=None):
    return dot(*(Counter(label(d, node_label) for _, d in g.nodes(data=True)) for g in (x, y)))


def edge_histogram(x, y, edge_label):
    return dot(*(Counter(label(d, edge_label) for *_, d in g.edges(data=True)) for g in (x, y)))


def path_counts(graph, weight, node_label, edge_label=None):
    """Lengths are added as exact decimals, by Floyd and Warshall's algorithm."""
    lengths = {}
    for u in graph:
        for v, data in arcs(graph, u):
            length = 1 if weight is None else Fraction(str(data[weight]))
            lengths[u, v] = min(length, lengths.get((u, v), length))
    for via, u, v in product(graph, repeat=3):
        if (u, via) in lengths and (via, v) in lengths:
            length = lengths[u, via] + lengths[via, v]
            lengths[u, v] = min(length, lengths.get((u, v), length))
    labels = {node: label(data, node_label) for node, data in graph.nodes(data=True)}
    return Counter((labels[u], labels[v], length) for (u, v), length in lengths.items() if u != v)


def product_adjacency(x, y, node_label="label", edge_label=None):
    pairs = [
        (u, v)
        for u, v in product(x, y)
        if label(x.nodes[u], node_label) == label(y.nodes[v], node_label)
    ]
    places = {pair: place for place, pair in enumerate(pairs)}
    A = np.zeros((len(pairs), len(pairs)))
    for u, v in pairs:
        for (s, first), (t, second) in product(arcs(x, u), arcs(y, v)):
            if (s, t) in places and label(first, edge_label) == label(second, edge_label):
                A[places[u, v], places[s, t]] += 1
    return A


def random_walk(x, y, decay, series, max_length, **labels):
    A = decay * product_adjacency(x, y, **labels)
    if max_length is not None:
        terms = np.array([np.linalg.matrix_power(A, k).sum() for k in range(max_length + 1)])
        return (terms / (factorial(range(len(terms))) if series == "exponential" else 1)).sum()
    return (expm(A) if series == "exponential" else np.linalg.inv(np.eye(len(A)) - A)).sum()


def graphlet_counts(graph, k):
    counts = Counter()
    for nodes in combinations(graph, k):
        if nx.is_connected(graph.subgraph(nodes)):
            orders = permutations(nodes)
            counts[
                min(tuple(v in graph._adj[u] for u, v in combinations(p, 2)) for p in orders)
            ] += 1
    return counts


def neighbourhood_code(graph, root, radius, node_label, edge_label):
    ball = nx.ego_graph(graph, root, radius)
    hops = dict(nx.all_pairs_shortest_path_length(ball))
    labels = {node: label(data, node_label) for node, data in ball.nodes(data=True)}
    nodes = {
        u: (hops[u][root], frozenset(Counter((hops[u][v], labels[v]) for v in ball).items()))
        for u in ball
    }
    edges = Counter(
        (frozenset([nodes[u], nodes[v]]), label(data, edge_label))
        for u, v, data in ball.edges(data=True)
    )
    return labels[root], frozenset(edges.items())


def neighbourhood_pairs(graph, radius, distance, **labels):
    """The counts of all blocks, each scaled to length 1."""
    hops, features = dict(nx.all_pairs_shortest_path_length(graph)), Counter()
    for r in range(radius + 1):
        codes = {node: neighbourhood_code(graph, node, r, **labels) for node in graph}
        for d in range(distance + 1):
            pairs = [(u, v) for u in graph for v in graph if hops[u].get(v) == d]
            block = Counter((r, d, codes[u], codes[v]) for u, v in pairs)
            features.update({key: count / sqrt(dot(block, block)) for key, count in block.items()})
    return features


def shortest_paths(graph):
    """Every shortest path, once for each choice among parallel edges."""
    hops, paths = dict(nx.all_pairs_shortest_path_length(graph)), [[node] for node in graph]
    for path in paths:
        paths += [[*path, v] for v, _ in arcs(graph, path[-1]) if hops[path[0]][v] == len(path)]
    return paths


def graph_hopper(x, y, on_nodes):
    values = {
        (u, v): on_nodes(x.nodes[u]["attributes"], y.nodes[v]["attributes"]) for u in x for v in y
    }
    pairs = product(shortest_paths(x), shortest_paths(y))
    return sum(
        values[step] for p, q in pairs if len(p) == len(q) for step in zip(p, q, strict=True)
    )
