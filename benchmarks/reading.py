"""Reading and typing a CSV, against a plain pandas.read_csv: python -m benchmarks.reading"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks import workloads
from dtcore.data.read import read_table

READERS = {"pandas": pd.read_csv, "dtcore": read_table}


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**20


def measure(reader: str, path: str) -> dict[str, float]:
    memory, wall, cpu = peak_megabytes(), time.perf_counter(), time.process_time()
    READERS[reader](path)
    return {
        "wall": time.perf_counter() - wall,
        "cpu": time.process_time() - cpu,
        "memory": peak_megabytes() - memory,
    }


def in_new_process(*arguments: object) -> str:
    """Peak memory only ever rises, and a child starts from its parent's: keep this one small."""
    command = [sys.executable, "-m", "benchmarks.reading", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def best(reader: str, path: Path, repeats: int) -> dict[str, float]:
    runs = [json.loads(in_new_process("--measure", reader, path)) for _ in range(repeats)]
    return {figure: min(run[figure] for run in runs) for figure in runs[0]}


def report(rows: int, repeats: int) -> None:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for count in (rows // 10, rows):
            path = Path(folder) / "mixed.csv"
            in_new_process("--rows", count, "--write", path)
            ours, peer = best("dtcore", path, repeats), best("pandas", path, repeats)
            results.append(ours)
            print(f"{count:,} rows, {path.stat().st_size / 2**20:.0f} MB")
            for figure, unit in (("wall", "s"), ("cpu", "s"), ("memory", "MB")):
                print(
                    f"  {figure:6} {ours[figure]:8.2f} {unit:2} pandas {peer[figure]:8.2f} {unit:2}"
                    f"  ratio {ours[figure] / max(peer[figure], 1e-9):.1f}"
                )
    small, large = results
    growth = (f"{figure} x{large[figure] / max(small[figure], 1e-9):.1f}" for figure in large)
    print(f"Ten times the rows: {', '.join(growth)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--write", help=argparse.SUPPRESS)
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.write:
        workloads.mixed(args.rows).to_csv(args.write, index=False)
    elif args.measure:
        print(json.dumps(measure(*args.measure)))
    else:
        report(args.rows, args.repeats)


if __name__ == "__main__":
    main()
