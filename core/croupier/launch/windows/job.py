"""A job object: a set of processes that Windows limits and ends as one.

The structures and constants are those of winnt.h.
"""

import ctypes
import subprocess
import time
from collections.abc import Callable, Sequence
from ctypes.wintypes import BOOL, DWORD, HANDLE, LARGE_INTEGER, LPCWSTR, LPVOID, UINT
from functools import cache
from typing import Any

import psutil

_CREATE_SUSPENDED = 0x4
_PROCESS_TERMINATE_AND_SET_QUOTA = 0x1 | 0x100
_LIMIT_JOB_MEMORY, _DIE_ON_UNHANDLED_EXCEPTION, _KILL_ON_JOB_CLOSE = 0x200, 0x400, 0x2000
_BASIC_PROCESS_ID_LIST, _EXTENDED_LIMIT_INFORMATION = 3, 9
_ERROR_MORE_DATA = 234
_MAX_LISTED = 1024


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("user_times", LARGE_INTEGER * 2),
        ("flags", DWORD),
        ("working_set_sizes", ctypes.c_size_t * 2),
        ("active_processes", DWORD),
        ("affinity", ctypes.c_size_t),
        ("priority_and_scheduling_classes", DWORD * 2),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (
        ("basic", _BasicLimits),
        ("io_counters", ctypes.c_uint64 * 6),
        ("process_memory", ctypes.c_size_t),
        ("job_memory", ctypes.c_size_t),
        ("peak_memory", ctypes.c_size_t * 2),
    )


class _ProcessIds(ctypes.Structure):
    _fields_ = (("assigned", DWORD), ("listed", DWORD), ("ids", ctypes.c_size_t * _MAX_LISTED))


def _kernel_function(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    """Declare a function of kernel32.dll, and make it raise OSError when it fails.

    It is looked up when it is called, so that tools can import this module on any system.
    """

    def call(*arguments: object) -> Any:
        function = _kernel32()[name]
        function.restype, function.argtypes = result, parameters
        value = function(*arguments)
        if not value and (code := ctypes.get_last_error()) != _ERROR_MORE_DATA:
            raise ctypes.WinError(code)
        return value

    return call


@cache
def _kernel32() -> ctypes.CDLL:
    return ctypes.WinDLL("kernel32", use_last_error=True)


_create_job = _kernel_function("CreateJobObjectW", HANDLE, LPVOID, LPCWSTR)
_set_limits = _kernel_function("SetInformationJobObject", BOOL, HANDLE, UINT, LPVOID, DWORD)
_query = _kernel_function("QueryInformationJobObject", BOOL, HANDLE, UINT, LPVOID, DWORD, LPVOID)
_assign = _kernel_function("AssignProcessToJobObject", BOOL, HANDLE, HANDLE)
_terminate = _kernel_function("TerminateJobObject", BOOL, HANDLE, UINT)
_open_process = _kernel_function("OpenProcess", HANDLE, DWORD, BOOL, DWORD)
_close = _kernel_function("CloseHandle", BOOL, HANDLE)


class Job:
    """Processes and all of their descendants. Windows kills them when this process ends."""

    def __init__(self, memory_bytes: int = 0) -> None:
        """Allocations fail once the processes have committed `memory_bytes`, unless that is 0."""
        limits = _ExtendedLimits(job_memory=memory_bytes)
        # A crash must end the process, and not leave it waiting in a dialog box.
        limits.basic.flags = _KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION
        if memory_bytes:
            limits.basic.flags |= _LIMIT_JOB_MEMORY
        self._handle = _create_job(None, None)
        _set_limits(
            self._handle, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
        )

    def start(self, command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
        """Start a process in the job. `options` are those of `Popen`."""
        # It is suspended until it has joined, so that it cannot start a child outside the job.
        process = subprocess.Popen(command, creationflags=_CREATE_SUSPENDED, **options)
        try:
            handle = _open_process(_PROCESS_TERMINATE_AND_SET_QUOTA, False, process.pid)
            _assign(self._handle, handle)
            _close(handle)
            psutil.Process(process.pid).resume()
        except BaseException:
            process.kill()
            raise
        return process

    def members(self) -> list[int]:
        """Return the ids of the job's running processes, or of the first 1,024."""
        found = _ProcessIds()
        _query(
            self._handle, _BASIC_PROCESS_ID_LIST, ctypes.byref(found), ctypes.sizeof(found), None
        )
        return list(found.ids[: found.listed])

    def kill(self) -> None:
        """End every process in the job, and wait until they have let go of their files."""
        while self.members():
            _terminate(self._handle, 1)
            time.sleep(0.001)
