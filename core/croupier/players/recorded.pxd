cimport cython

@cython.final
cdef class RecordedPlayer:
    cdef readonly list turns
    cdef object _recording
    cdef list _steps
    cdef tuple _actions
