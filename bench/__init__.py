"""Benchmarks. They are run by hand, never as tests, and reach loopback only."""
