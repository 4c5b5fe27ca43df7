"""Looking ahead: building a State from only what one seat knows."""
