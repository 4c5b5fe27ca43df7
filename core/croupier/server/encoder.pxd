cimport cython

from croupier.match.loop cimport Match
from croupier.match.turn cimport Turn

cdef class Encoder:
    cdef readonly Py_ssize_t bytes_left
    cdef bint _json_views, _history
    cdef dict _ruleset_ids, _encoded
    cdef list _turns
    cdef object _move_seconds, _last_id, _response

    @cython.locals(observation=bytes, legal=bytes, seating=bytes, numbers=bytes, body=bytes)
    cpdef add_turn(self, Match match, Turn turn, recalled=*)
