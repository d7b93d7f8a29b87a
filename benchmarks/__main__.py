"""Every speed benchmark, each in a process of its own: python -m benchmarks [--rows N]"""

import subprocess
import sys

for name in ("engine", "reading", "page", "memory"):
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]], check=True)
for name in ("shapes", "features", "large"):
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
