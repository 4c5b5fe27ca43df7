"""What a game's values say of stored matches: a bot's mistakes, and results without luck."""
