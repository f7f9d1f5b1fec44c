from libc.stdint cimport int32_t, int64_t, uint8_t


cdef class Forest:
    # The last two are the most nodes in a tree, and the most children of a node.
    cdef readonly Py_ssize_t n_trees, n_subtrees, largest, widest
    # Tree t has the nodes offsets[t] to offsets[t + 1], in pre-order.
    cdef readonly const int64_t[::1] offsets
    # For each node. Its first child follows it, and each next one lies `sizes[child]` further.
    cdef readonly const int32_t[::1] labels, sizes, arities, subtrees
    cdef const uint8_t[::1] odd_depth
    # Each tree's nodes with children before parents, and the largest child before its siblings.
    cdef const int32_t[::1] upwards
    # For each distinct subtree, a node at its top, in the first tree that holds it.
    cdef readonly const int32_t[::1] tops

    cdef int _measure(self, const int32_t[::1] parents) except -1
    cdef int _order(self) except -1


cdef class Groups:
    cdef Forest forest
    cdef const int32_t[::1] keys
    cdef Py_ssize_t n_keys, n_used, n_slots
    # For each key: its group's first slot, and how many members it has. `used` lists the keys.
    cdef int32_t[::1] firsts, counts, used
    # Each subtree's slot or -1, and each slot's top node or -1.
    cdef int32_t[::1] slots, tops
    # For each block: the earliest top node from there to the end of its group.
    cdef int32_t[::1] earliest
    # Block b has the rows starts[b] to starts[b + 1] of `children`. Its row j holds the slot of
    # each member's child j, or -1.
    cdef int64_t[::1] starts
    cdef int32_t[:, ::1] children

    cdef void arrange(self, const int32_t* members, Py_ssize_t n_members) noexcept nogil
    cdef void _link(self, Py_ssize_t block) noexcept nogil
    cdef Py_ssize_t blocks_before(self, Py_ssize_t key, int64_t node) noexcept nogil


cdef enum:
    LANES = 8
