"""A Python module's interface as TypeScript declarations, read from its source without running it.

The rules are those by which `bridge/hints.py`, `decode.py` and `encode.py` convert values.
"""
