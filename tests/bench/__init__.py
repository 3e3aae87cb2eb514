"""Benchmarks, run by `make bench` and `make bench-wide`."""
