"""Bounded caches of kernel rows: a solver's own, and one that solvers share."""

cimport cython
from cpython.pythread cimport (WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock,
                               PyThread_free_lock, PyThread_release_lock, PyThread_type_lock)
from cython cimport floating
from libc.float cimport DBL_MAX, FLT_MAX
from libc.string cimport memcpy
from posix.unistd cimport usleep

from structk._ext.rows cimport BatchCursor, Cursor, RowSource
from structk._ext.values cimport narrow, within

import numpy as np

from structk.errors import DataError

cdef extern from "<sched.h>" nogil:
    """
    #define state_of(state) __atomic_load_n(state, __ATOMIC_ACQUIRE)
    #define set_state(state, value) __atomic_store_n(state, value, __ATOMIC_RELEASE)
    """
    int sched_yield()
    int state_of(int* state)
    void set_state(int* state, int value)
    bint swap_state "__sync_bool_compare_and_swap"(int* state, int old, int new)

cdef enum:
    IDLE, POSTED, WORKING, DISMISSED, FAILED
    SPARE_ROWS = 4  # beyond one load, so that the rows in use are never evicted
    LARGE_BATCH = 16  # a source that asks for such batches is bound by memory, not arithmetic
    LONG_ROW = 2048  # shorter rows are done before another thread could start on them


@cython.final
cdef class Slots:
    """Room for rows of equal size. A ring links them by last use; its head is `capacity`."""

    def __init__(self, Py_ssize_t n_rows, Py_ssize_t row_bytes, Py_ssize_t capacity, arena=None):
        self.capacity, self.row_bytes = capacity, row_bytes
        self.arena = np.empty(capacity * row_bytes, dtype=np.uint8) if arena is None else arena
        self.slot_of = np.full(n_rows, -1, dtype=np.int32)
        self.row_in = np.empty(capacity, dtype=np.int32)
        self.older = np.full(capacity + 1, capacity, dtype=np.int32)
        self.newer = np.full(capacity + 1, capacity, dtype=np.int32)

    cdef char* find(self, Py_ssize_t i) noexcept nogil:
        if self.slot_of[i] < 0:
            return NULL
        self._unlink(self.slot_of[i])
        return self._put_first(self.slot_of[i])

    cdef char* claim(self, Py_ssize_t i) noexcept nogil:
        cdef Py_ssize_t slot = self.used
        if slot < self.capacity:
            self.used += 1
        else:
            slot = self.newer[self.capacity]
            self._unlink(slot)
            self.slot_of[self.row_in[slot]] = -1
        self.slot_of[i], self.row_in[slot] = slot, i
        return self._put_first(slot)

    cdef char* _put_first(self, Py_ssize_t slot) noexcept nogil:
        cdef Py_ssize_t head = self.capacity, first = self.older[head]
        self.older[slot], self.newer[slot] = first, head
        self.newer[first] = self.older[head] = slot
        return <char*>&self.arena[slot * self.row_bytes]

    cdef void _unlink(self, Py_ssize_t slot) noexcept nogil:
        self.newer[self.older[slot]] = self.newer[slot]
        self.older[self.newer[slot]] = self.older[slot]


cdef int _store(const double* values, Py_ssize_t n, bint wide, char* row,
                Py_ssize_t start) except -1 nogil:
    if not within(values, n, DBL_MAX if wide else FLT_MAX):
        with gil:
            raise DataError(
                "a kernel value is NaN or overflows; normalise the kernel, or scale the data down"
            )
    if wide:
        memcpy(<double*>row + start, values, n * sizeof(double))
    else:
        narrow(values, n, <float*>row + start)
    return 0


@cython.final
cdef class Hand:
    """One thread's part in a load: some columns of some rows."""

    cdef int work(self, Hand job) except -1 nogil:
        cdef Py_ssize_t r, n = job.stop - job.start
        self.cursor.fill_many(job.rows, job.count, job.start, job.stop, &self.scratch[0])
        for r in range(job.count):
            _store(&self.scratch[r * n], n, self.wide, job.targets[r], job.start)
        return 0

    def serve(self):
        """Takes posted jobs until dismissed. A row takes less time than waking a thread does."""
        cdef Py_ssize_t waited = 0
        try:
            with nogil:
                while state_of(&self.state) != DISMISSED:
                    waited += 1
                    if state_of(&self.state) == POSTED and swap_state(&self.state, POSTED, WORKING):
                        self.work(self)
                        swap_state(&self.state, WORKING, IDLE)
                        waited = 0
                    elif waited < 2000:
                        sched_yield()
                    else:
                        usleep(500)
        except BaseException:
            # The solver's thread does the job again, and so meets the error itself.
            swap_state(&self.state, WORKING, FAILED)

    def dismiss(self):
        set_state(&self.state, DISMISSED)


@cython.final
cdef class RowCache:
    """The most recently used rows of a source, within `budget` bytes but for a handful.

    Each of `helpers` may be served by a thread; work that none takes up is done by the caller.
    After an error the cache must not be used again.
    """

    def __init__(self, RowSource source, Py_ssize_t budget, bint wide, Py_ssize_t n_threads=1):
        self.budget, self.wide = budget, wide
        alone = source.repacks and source.n_columns < LONG_ROW
        self.hand, self.helpers = Hand(), [Hand() for _ in range(0 if alone else n_threads - 1)]
        self.helper_addresses = np.array([id(hand) for hand in self.helpers], dtype=np.uintp)
        self.reset(source)

    def reset(self, RowSource source):
        """Starts afresh on another source, in no more room than the first one had."""
        self.source, self.n_helpers = source, len(self.helpers)
        self.appetite = source.batch if source.batch >= LARGE_BATCH else 1
        if not source.repacks:
            self.appetite *= 1 + self.n_helpers
        elif source.n_columns < LONG_ROW:
            self.n_helpers = 0
        self.targets = np.empty(self.appetite, dtype=np.uintp)
        self.loading = np.empty(self.appetite, dtype=np.intp)
        cdef Hand hand
        for hand in [self.hand, *self.helpers[: self.n_helpers]]:
            hand.cursor, hand.wide = source.cursor(), self.wide
            hand.scratch = np.empty(min(self.appetite, source.batch) * source.n_columns)

        row_bytes = source.n_columns * (8 if self.wide else 4)
        least = min(self.appetite + SPARE_ROWS, source.n_rows)
        capacity = max(min(self.budget // row_bytes, source.n_rows), least)
        arena = None
        if self.slots is not None and self.slots.arena.shape[0] >= least * row_bytes:
            arena = self.slots.arena  # a second one would double the memory for a while
            capacity = min(capacity, self.slots.arena.shape[0] // row_bytes)
        self.slots = Slots(source.n_rows, row_bytes, capacity, arena)

    def restrict(self, const Py_ssize_t[::1] kept):
        """Keeps these rows and columns, given in rising order, and what is cached of them."""
        cdef Slots old = self.slots
        self.reset(self.source.take(kept, kept))
        cdef Py_ssize_t[::1] renumbered = np.full(old.slot_of.shape[0], -1, dtype=np.intp)
        np.asarray(renumbered)[kept] = np.arange(kept.shape[0])
        cdef Py_ssize_t slot, n = kept.shape[0]
        cdef char* row
        cdef char* target
        with nogil:
            # In place: going up through the arena, a value never moves to a higher address.
            for slot in range(old.used):
                if renumbered[old.row_in[slot]] < 0:
                    continue
                row = <char*>&old.arena[slot * old.row_bytes]
                target = self.slots.claim(renumbered[old.row_in[slot]])
                if self.wide:
                    _compress(<double*>row, &kept[0], n, <double*>target)
                else:
                    _compress(<float*>row, &kept[0], n, <float*>target)

    cdef const void* get(self, Py_ssize_t i) except NULL nogil:
        if not self.holds(i):
            self.load(&i, 1)
        return self.slots.find(i)

    cdef bint holds(self, Py_ssize_t i) noexcept nogil:
        return self.slots.slot_of[i] >= 0

    cdef int load(self, const Py_ssize_t* rows, Py_ssize_t count) except -1 nogil:
        # Threads divide the columns where that divides the work, and the rows elsewhere.
        cdef Py_ssize_t parts = 1 + self.n_helpers, n = self.source.n_columns, part, first, r
        cdef void* hand
        for r in range(count):
            # A copy, since after an error here a helper works on while the caller's list is gone.
            self.loading[r] = rows[r]
            self.targets[r] = <size_t>self.slots.claim(rows[r])
        for part in range(parts):
            hand = <void*>self.hand if part == 0 else <void*>self.helper_addresses[part - 1]
            first = 0
            (<Hand>hand).count, (<Hand>hand).start, (<Hand>hand).stop = count, 0, n
            if self.source.repacks:
                (<Hand>hand).start = n * part // parts // 32 * 32
                if part + 1 < parts:
                    (<Hand>hand).stop = n * (part + 1) // parts // 32 * 32
            else:
                first = count * part // parts
                (<Hand>hand).count = count * (part + 1) // parts - first
            (<Hand>hand).rows = &self.loading[first]
            (<Hand>hand).targets = <char**>&self.targets[first]
            if part and _has_work(<Hand>hand):
                swap_state(&(<Hand>hand).state, IDLE, POSTED)
        if _has_work(self.hand):
            self.hand.work(self.hand)
        for part in range(self.n_helpers):
            hand = <void*>self.helper_addresses[part]
            if _has_work(<Hand>hand) and not _done_by_helper(&(<Hand>hand).state):
                self.hand.work(<Hand>hand)
        return 0


cdef inline bint _has_work(Hand hand) noexcept nogil:
    return hand.count > 0 and hand.start < hand.stop


cdef bint _done_by_helper(int* state) noexcept nogil:
    if swap_state(state, POSTED, IDLE):
        return False
    while state_of(state) == WORKING:
        sched_yield()
    return state_of(state) == IDLE


cdef inline void _compress(const floating* row, const Py_ssize_t* kept, Py_ssize_t n,
                           floating* out) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(n):
        out[j] = row[kept[j]]


@cython.final
cdef class Shelf:
    cdef RowSource source
    cdef Slots slots
    cdef bint wide
    cdef PyThread_type_lock lock

    def __cinit__(self, RowSource source, Py_ssize_t budget, bint wide):
        row_bytes = source.n_columns * (8 if wide else 4)
        capacity = min(max(budget // row_bytes, 1), source.n_rows)
        self.source, self.wide = source, wide
        self.slots = Slots(source.n_rows, row_bytes, capacity)
        self.lock = PyThread_allocate_lock()
        if self.lock == NULL:
            raise MemoryError

    def __dealloc__(self):
        if self.lock != NULL:
            PyThread_free_lock(self.lock)


def share(RowSource source, Py_ssize_t budget, bint wide):
    """The source, with whole rows cached for all its views and threads; as float32 unless wide."""
    everything = np.arange(source.n_rows), np.arange(source.n_columns)
    return Shared(Shelf(source, budget, wide), *everything)


cdef class Shared(RowSource):
    cdef Shelf shelf
    cdef const Py_ssize_t[::1] rows, columns

    def __init__(self, Shelf shelf, rows, columns):
        super().__init__(shelf.source.diagonal[rows], len(columns), shelf.source.batch)
        self.shelf, self.rows, self.columns = shelf, rows, columns

    def cursor(self):
        return SharedCursor(self)

    def _take(self, rows, columns):
        return Shared(self.shelf, np.asarray(self.rows)[rows], np.asarray(self.columns)[columns])


cdef class SharedCursor(BatchCursor):
    cdef Shared view
    cdef Shelf shelf
    cdef Cursor base
    cdef double[::1] whole, stored
    cdef Py_ssize_t[::1] missing, places

    def __init__(self, Shared view):
        self.view, self.shelf, self.base = view, view.shelf, view.shelf.source.cursor()
        self.whole = np.empty(view.batch * view.shelf.source.n_columns)
        self.stored = np.empty(view.shelf.source.n_columns)
        self.missing, self.places = np.empty((2, view.batch), dtype=np.intp)

    cdef int fill_many(self, const Py_ssize_t* rows, Py_ssize_t count, Py_ssize_t start,
                       Py_ssize_t stop, double* out) except -1 nogil:
        cdef Py_ssize_t n = self.shelf.source.n_columns, n_missing = 0, r, i
        cdef char* row
        for r in range(count):
            i = self.view.rows[rows[r]]
            PyThread_acquire_lock(self.shelf.lock, WAIT_LOCK)
            row = self.shelf.slots.find(i)
            if row != NULL:
                self.pick(row, start, stop, out + r * (stop - start))
            else:
                self.missing[n_missing], self.places[n_missing] = i, r
                n_missing += 1
            PyThread_release_lock(self.shelf.lock)
        if n_missing:
            self.base.fill_many(&self.missing[0], n_missing, 0, n, &self.whole[0])
        # A fresh row is rounded as a stored one is, so no result depends on what was cached.
        row = <char*>&self.stored[0]
        for r in range(n_missing):
            _store(&self.whole[r * n], n, self.shelf.wide, row, 0)
            self.pick(row, start, stop, out + self.places[r] * (stop - start))
            PyThread_acquire_lock(self.shelf.lock, WAIT_LOCK)
            if self.shelf.slots.find(self.missing[r]) == NULL:
                memcpy(self.shelf.slots.claim(self.missing[r]), row, self.shelf.slots.row_bytes)
            PyThread_release_lock(self.shelf.lock)
        return 0

    cdef inline void pick(self, const char* row, Py_ssize_t start, Py_ssize_t stop,
                          double* out) noexcept nogil:
        cdef const Py_ssize_t* columns = &self.view.columns[start]
        cdef Py_ssize_t j
        if self.shelf.wide:
            _compress(<double*>row, columns, stop - start, out)
        else:
            for j in range(stop - start):
                out[j] = (<const float*>row)[columns[j]]
