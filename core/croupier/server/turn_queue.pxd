cdef class TurnQueue:
    cdef list _numbers
    cdef dict _turns
    cdef object _wake
