"""Where a desktop keeps the exceptions."""
