"""A package, so that Python's own module of this name does not hide it."""
