cdef class Turn:
    cdef public object seat, legal, seed, _rng, _note
    cdef readonly object _mark
    cdef object _source, _view, _sampler
