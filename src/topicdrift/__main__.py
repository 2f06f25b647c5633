"""`python -m topicdrift` is the `topicdrift` command."""

import sys

from topicdrift.cli import main

if __name__ == "__main__":
    sys.exit(main())
