"""The server gives memory back to the system, though all its work is done on passing threads."""

import platform
import subprocess
import sys

import pytest

SCRIPT = """
import threading
from pathlib import Path
from dtcore.data.read import read_bytes
from dtcore.ui import visits

def resident(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    return int(Path("/proc/self/statm").read_text().split()[1])

data, held = b"a,b,c,d\\n" + b"1.25,some words,17,more words\\n" * 3_000_000, []
before = resident(lambda: read_bytes(data[:3_008], "small.csv"))
peak = resident(lambda: held.append(read_bytes(data, "large.csv")))
held.clear()
print((resident(visits.return_memory) - before) / (peak - before))
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="It measures glibc's allocator.")
def test_most_of_a_tables_memory_is_given_back():
    share_kept = float(subprocess.check_output([sys.executable, "-c", SCRIPT]))
    assert share_kept < 0.5
