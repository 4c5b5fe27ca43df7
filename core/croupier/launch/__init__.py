"""Running a bot as a process: unpacking, building, the sandbox and the supervisor."""
