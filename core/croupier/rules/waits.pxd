# The fields come from a game's code, so they are checked where they are used, and not by a C type.

cdef class Roll:
    cdef public object seat, dice, then, sides, seen_by, tag

cdef class Choice:
    cdef public object seat, legal, then, seen_by, tag
