from libc.stdint cimport int64_t, uint16_t, uint32_t


cdef enum:
    MOST_PLANES = 8
    MOST_LETTERS = 32


cdef class Words:
    cdef readonly int length, n_planes
    cdef readonly bint both_strands, weighted
    cdef readonly Py_ssize_t n_items, n_words
    cdef uint32_t[:, ::1] planes
    cdef uint16_t[::1] weights
    cdef int64_t[::1] offsets

    # Copies the planes of word w; for strand 1, of its reverse complement.
    cdef void read(self, Py_ssize_t w, int strand, uint32_t* word) noexcept nogil
    # A DNA word's place in a table of all words.
    cdef Py_ssize_t code(self, Py_ssize_t w, int strand) noexcept nogil
    # Adds item i's words to such a table, on every strand that counts.
    cdef void deposit(self, Py_ssize_t i, double factor, double* table) noexcept nogil
    # The weighted sum of the table's entries for item i's words.
    cdef double look_up(self, Py_ssize_t i, const double* table) noexcept nogil


# Turns a table of counts into each word's kernel value against those counts.
cdef void smooth(double* table, int length, const double* eigenvalues) noexcept nogil
