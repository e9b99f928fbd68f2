"""Runs one lab, in a process of its own, from its command line to its result file."""
