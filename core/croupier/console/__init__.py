"""What Croupier writes to standard error: logs, progress, and whatever plugins and bots print."""
