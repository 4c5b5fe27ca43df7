"""Launching bots on Windows, where a job object takes the place of process groups and /proc."""
