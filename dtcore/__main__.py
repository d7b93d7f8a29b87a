import sys

from dtcore.cli import main

sys.exit(main())
