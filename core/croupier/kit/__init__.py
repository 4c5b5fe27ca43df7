"""What a rules author works with: new projects, and the check of a game."""
