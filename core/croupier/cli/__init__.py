"""The command line: its shell, and the commands that need no league."""
