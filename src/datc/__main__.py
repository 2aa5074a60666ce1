"""`python -m datc` is the `datc` command."""

import sys

from datc.cli import main

if __name__ == "__main__":
    sys.exit(main())
