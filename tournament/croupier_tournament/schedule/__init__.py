"""Round robins and gauntlets for any table size, as arithmetic that needs no database."""
