"""The only Python that knows about JavaScript. Not public; docs/architecture.md has the wire."""
