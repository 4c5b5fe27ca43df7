from croupier.protocol.wire_format cimport varint_field

cpdef bytes encode_replay(deal, steps, result, faults, stopped_at, void_reason)
cdef bytes _encode_steps(deal, steps)
