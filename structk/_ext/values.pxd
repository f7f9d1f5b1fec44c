cdef extern from * nogil:
    """
    #define LOOPS "values.h"
    #include "dispatch.h"
    """
    bint within "DISPATCH(within)"(const double* values, Py_ssize_t n, double limit)
    void narrow "DISPATCH(narrow)"(const double* values, Py_ssize_t n, float* out)
    void widen "DISPATCH(widen)"(const float* values, Py_ssize_t n, double* out)
    void add_multiple "DISPATCH(add_multiple)"(double factor, const double* values, Py_ssize_t n,
                                               double* out)
    bint vectorised "DISPATCH(vectorised)"()
