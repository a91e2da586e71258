"""Fuzz targets: python -m tests.fuzz [--seconds N] [TARGET ...]"""
