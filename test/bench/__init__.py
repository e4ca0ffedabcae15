"""Measures Lapse against its targets, beside Julia where it is installed."""
