cdef class Cursor:
    # Writes K(row i, columns start to stop) to out[0 : stop - start].
    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil

    # The same for several rows, packed one after the other.
    cdef int fill_many(self, const Py_ssize_t* rows, Py_ssize_t count, Py_ssize_t start,
                       Py_ssize_t stop, double* out) except -1 nogil


cdef class BatchCursor(Cursor):
    pass


cdef class RowSource:
    cdef readonly Py_ssize_t n_rows, n_columns, batch
    cdef readonly bint repacks
    cdef readonly object diagonal
    cdef public object blank


cdef class Pulse:
    cdef object callback
    cdef double due
    cdef int beat(self) except -1 nogil
