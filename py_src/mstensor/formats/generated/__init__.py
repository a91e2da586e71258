"""Accessors that schema/generate.py writes."""
