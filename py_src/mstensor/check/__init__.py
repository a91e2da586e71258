"""Runs a function on the desktop and in the runtime under Node, and compares the two.

A page never fetches this package. The desktop hands the runtime a copy, so both sides run the same
version of `values`, `outcome`, `user_code`, `shipping`, `excerpt`, `probes` and `recorder`.
"""
