"""Reading the files that users write: bytes, paths, TOML and Python modules."""
