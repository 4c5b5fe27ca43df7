cdef class InProcessPlayer:
    cdef object _bot
    cdef dict _stateless
    cdef bint _needs_outcomes
