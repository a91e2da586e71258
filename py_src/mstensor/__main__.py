"""`python -m mstensor`, the same as the `mstensor` command."""

import sys

from .cli import main

if __name__ == "__main__":
    sys.exit(main())
