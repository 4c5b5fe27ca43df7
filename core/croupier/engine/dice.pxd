cimport cython

cdef Py_ssize_t _BLOCK_BYTES, _OPENING_BYTES, _SEEDS_A_BLOCK
cdef object _DICE_COUNTS, _address, _seeds_in
cdef tuple _SIX_SIDED

@cython.final
cdef class DiceStream:
    cdef object _secret, _deal, _seats, _roller
    cdef list _next_runs, _next_decisions
    cdef bytes _openings, _bytes
    cdef tuple _seeds
    cdef Py_ssize_t _run, _depth, _position, _end

    cpdef tuple roll(self, seat, dice, sides)
    @cython.locals(decision=Py_ssize_t)
    cpdef seed(self, seat)
    cdef _begin_run(self, seat)
    cdef _next_face(self, tuple face_of)
