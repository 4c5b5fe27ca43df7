"""The plugin hooks, the loader, and the host that finds games and bots by name."""
