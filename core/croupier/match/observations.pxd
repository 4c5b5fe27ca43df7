cimport cython

from croupier.match.turn cimport Turn

@cython.final
cdef class Observations:
    cdef readonly object game
    cdef object _table, _settings, _replayed, _replayed_to
    cdef list _steps

    cpdef tuple for_protocol(self, seat, Turn turn)
