"""A Python module's interface as TypeScript declarations, read from its source without running it.

The rules are those by which the bridge converts values; `annotation_rules.py` has the shared ones.
"""
