"""A league's pages, served live or written as a static report."""
