"""From what a user types for a bot to something that can answer turns."""
