cimport cython

@cython.locals(encoded=list)
cpdef bytes varint_field(Py_ssize_t field, number, Py_ssize_t wire_type=*)
