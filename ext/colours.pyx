"""Weisfeiler-Lehman colour refinement."""

from libc.stdint cimport int32_t, int64_t

from structk._ext.graphs cimport Graphs, sort_words
from structk._ext.keys cimport KeyTable
from structk._ext.rows cimport Pulse

import numpy as np


def refine(Graphs graphs, Py_ssize_t n_rounds, KeyTable table):
    """The colours of all nodes: graph by graph, and within a graph round by round from round 0.

    A colour is the number of a key of 64-bit words. In round 0 that is ~label. Later it is the
    node's last colour, then for its arcs, sorted, arc label << 32 | the target's last colour.
    So no two rounds share a colour.
    """
    result = np.empty((n_rounds + 1) * graphs.labels.shape[0], dtype=np.int32)
    cdef int32_t[::1] colours = result
    cdef int64_t[::1] key = np.empty(np.diff(graphs.offsets).max(initial=0) + 1, dtype=np.int64)
    cdef Pulse pulse = Pulse()
    cdef Py_ssize_t g, _round, v, t, first, n, length, at = 0
    cdef const int32_t* last
    with nogil:
        for g in range(graphs.size):
            first, n = graphs.starts[g], graphs.starts[g + 1] - graphs.starts[g]
            for v in range(n):
                key[0] = ~<int64_t>graphs.labels[first + v]
                colours[at + v] = table.add(&key[0], sizeof(int64_t))
            for _round in range(n_rounds):
                pulse.beat()
                last = &colours[at]
                at += n
                for v in range(n):
                    key[0], length = last[v], 1
                    for t in range(graphs.offsets[first + v], graphs.offsets[first + v + 1]):
                        key[length] = <int64_t>graphs.arc_labels[t] << 32 | last[graphs.targets[t]]
                        length += 1
                    sort_words(&key[1], length - 1)
                    colours[at + v] = table.add(&key[0], length * sizeof(int64_t))
            at += n
    return result
