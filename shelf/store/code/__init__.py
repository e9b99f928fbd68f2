"""Reads Python without running it: its definitions, and which of them a run can reach."""
