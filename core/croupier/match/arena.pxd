cimport cython

from croupier.match.loop cimport Match

cdef class Arena:
    cdef readonly dict timed_players
    cdef dict _in_play
    cdef object _players, _secret, _settings, _answered, _has_answers
    cdef Py_ssize_t _most_in_play, _concurrency_limit
    cdef bint _is_stopped

    @cython.locals(match=Match)
    cdef Match _begin(self, table)
    @cython.locals(match=Match)
    cdef list _advance_answered(self)
