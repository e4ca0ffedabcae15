"""What the test runner, the test drivers and the benchmarks share."""
