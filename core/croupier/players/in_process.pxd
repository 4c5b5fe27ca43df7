cdef class InProcessPlayer:
    cdef object _bot, _tasks
    cdef dict _stateless
    cdef bint _needs_outcomes
