"""The tournament's commands.

Each command imports the modules that it needs only when it runs, so that `--help` is quick.
"""
