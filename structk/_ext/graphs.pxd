from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport qsort


cdef class Graphs:
    cdef readonly Py_ssize_t size, most_nodes, most_arcs
    cdef readonly const int64_t[::1] starts, offsets
    cdef readonly const int32_t[::1] labels, targets, arc_labels
    cdef readonly const double[::1] weights
    cdef readonly object directed


cdef inline int compare_words(const void* a, const void* b) noexcept nogil:
    cdef int64_t x = (<const int64_t*>a)[0], y = (<const int64_t*>b)[0]
    return (x > y) - (x < y)


cdef inline void sort_words(int64_t* words, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef int64_t word
    if n > 48:
        qsort(words, n, sizeof(int64_t), compare_words)
        return
    for i in range(1, n):
        word, j = words[i], i
        while j and words[j - 1] > word:
            words[j] = words[j - 1]
            j -= 1
        words[j] = word
