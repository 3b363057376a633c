"""`python -m ttr_sim.benchmark`."""

import sys

from ttr_sim.benchmark._command import main

if __name__ == "__main__":
    sys.exit(main())
