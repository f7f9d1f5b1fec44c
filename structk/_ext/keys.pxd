from libc.stdint cimport int32_t, int64_t, uint32_t


cdef struct Slot:
    uint32_t hash
    int32_t entry  # one more than the key's place in this table; 0 in an empty slot


cdef class KeyTable:
    cdef KeyTable parent
    cdef Slot* slots
    cdef char* text
    cdef int64_t* ends
    cdef Py_ssize_t inherited, count, n_slots, text_room

    # The key's number, which is the next unused one if the key is new.
    cdef int32_t add(self, const void* key, Py_ssize_t n_bytes) except -1 nogil
    # The key's number, or -1.
    cdef int32_t find(self, const void* key, Py_ssize_t n_bytes) noexcept nogil
    # A number's key, valid until the next `add`.
    cdef const void* key(self, int32_t number, Py_ssize_t* n_bytes) noexcept nogil
    cdef Py_ssize_t size(self) noexcept nogil

    cdef int32_t _find(self, const void* key, Py_ssize_t n_bytes, uint32_t hash) noexcept nogil
    cdef Slot* _probe(self, const void* key, Py_ssize_t n_bytes, uint32_t hash) noexcept nogil
    cdef int _grow(self, Py_ssize_t n_slots) except -1 nogil
