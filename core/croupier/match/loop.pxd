cimport cython

from croupier.engine.dice cimport DiceStream
from croupier.match.observations cimport Observations
from croupier.match.turn cimport Turn
from croupier.replays.encoding cimport encode_replay
from croupier.rules.waits cimport Choice, Roll

cdef class Match:
    cdef readonly object table, number, ruleset, steps, faults
    cdef readonly Observations observations
    cdef list _steps, _choosers
    cdef dict _faults, _ids
    cdef tuple _actions, _legal
    cdef object _result, _void, _stopped_at, _players, _wake, _seat, _act, _answer, _step_limit
    cdef object _notes
    cdef bint _over
    cdef Py_ssize_t _decisions, _steps_taken, _forced_choices
    cdef DiceStream _dice
    cdef Turn _turn

    cpdef advance(self)
    cpdef answer(self, label)
    cpdef bytes encode(self)
    cdef _begin(self)
    @cython.locals(choice=Choice)
    cdef _play(self, wait)
    cdef _roll(self, Roll roll)
    cdef _take_forced(self, Choice choice)
    cdef _ask(self, Choice choice, tuple legal)
    cdef bint _is_legal(self, answer) except -1
    cdef _take(self, answer)
