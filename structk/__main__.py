"""`python -m structk` is the `structk` command."""

import sys

from structk.cli import main

if __name__ == "__main__":
    sys.exit(main())
