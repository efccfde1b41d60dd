import sys

from oarlock_conformance.cli import main

sys.exit(main())
