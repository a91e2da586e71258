"""Builds NumPy for Pyodide. docs/numpy.md says what differs from the published wheel, and why."""
