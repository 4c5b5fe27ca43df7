cdef bytes _encode_steps(deal, steps)
