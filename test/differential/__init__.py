"""Compares the interpreter with the JIT, or with Julia, on programs made from a seed."""
