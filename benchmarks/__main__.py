"""Every speed benchmark, each in a process of its own: python -m benchmarks [--rows N]"""

import subprocess
import sys

for name in ("engine", "reading", "page", "memory"):
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]], check=True)
subprocess.run([sys.executable, "-m", "benchmarks.large"], check=True)
