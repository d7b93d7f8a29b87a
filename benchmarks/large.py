"""From a large Parquet file to a tree with exact counts, beside DuckDB's scan of the same file.

Each run is a process of its own, so that its peak memory is its own. The files take 5 GB.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

SIZES = (10_000_000, 100_000_000)
NUMBERS = [f"x{j}" for j in range(6)]
ROUNDS = 3


def write(path: Path, n_rows: int) -> None:
    """Six numbers, a whole number, two categories, and a class that a tenth of rows have wrong."""
    chance = "((hash(hash(range, {})) % 1000000) / 1e6)".format
    cells = [f"{chance(j)} AS {name}" for j, name in enumerate(NUMBERS)]
    cells.append(f"18 + floor(60 * {chance(6)})::int AS age")
    cells.append(f"'city ' || floor(20 * {chance(7)})::int AS city")
    cells.append(f"['basic', 'plus', 'pro'][1 + floor(3 * {chance(8)})::int] AS plan")
    rule = (
        "(x0 > 0.6 AND city < 'city 17') OR (x1 < 0.2 AND age > 50) "
        "OR (x2 + x3 > 1.5 AND plan <> 'pro')"
    )
    churn = f"CASE WHEN ({rule}) <> ({chance(9)} < 0.1) THEN 'yes' ELSE 'no' END AS churn"
    rows = f"SELECT {', '.join(cells)}, range FROM range({n_rows})"
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.execute(f"COPY (SELECT * EXCLUDE (range), {churn} FROM ({rows})) TO '{path}'")


def scan(path: Path) -> float:
    """Every value is read. A sum of hashes cannot be answered from the file's statistics."""
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute("SET enable_external_file_cache = false")  # which only slows one scan
        start = time.perf_counter()
        connection.execute(f"SELECT SUM(hash(COLUMNS(*))) FROM '{path}'").fetchall()
        return time.perf_counter() - start


def learn(path: str, algorithm: str) -> None:
    """What `dtcore fit` does. Its libraries and kernels are loaded first, as DuckDB is."""
    from dtcore.cli import source_options
    from dtcore.data.options import ReadOptions
    from dtcore.data.question import Choices
    from dtcore.data.sampling import USUAL_SAMPLE
    from dtcore.data.table import size_of
    from dtcore.learn.fitting import fit
    from dtcore.learn.options import options_for
    from dtcore.results.headline import headline
    from dtcore.study.work import counted, pose

    start, options, choices = time.perf_counter(), ReadOptions(), Choices("churn")
    origin = source_options.origin_of(path, sampled=True)
    assert origin is not None
    problem = pose(origin, options, origin.read(options, USUAL_SAMPLE), choices)
    sampled = time.perf_counter()
    fitted = fit(problem.dataset.train, options_for(algorithm), n_jobs=-1)
    grown, dataset = time.perf_counter(), counted(problem, fitted).dataset
    headline(fitted, dataset.scored)
    assert dataset.scored is not None
    assert len(dataset.train) + size_of(dataset.scored) == dataset.n_whole
    steps = sampled - start, grown - sampled, time.perf_counter() - grown
    print(json.dumps([*steps, fitted.model.n_leaves]))


def measured(path: Path, algorithm: str) -> list[float]:
    command = [sys.executable, "-m", "benchmarks.large", str(path), algorithm]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        printed, usage = child.stdout.read(), os.wait4(child.pid, 0)[2]
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return [*json.loads(printed), megabytes]


def main() -> None:
    print("| Rows | Tree | Scan | Sample | Fit | Count | Less the fit, in scans | Peak memory |")
    print("|--:|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for n_rows in SIZES:
            write(path := Path(folder, "table.parquet"), n_rows)
            for algorithm in ("auto", "c4.5"):
                runs = [[scan(path), *measured(path, algorithm)] for _ in range(ROUNDS)]
                middle = (sorted(figures)[ROUNDS // 2] for figures in zip(*runs, strict=True))
                scanned, sample, grow, count, leaves, memory = middle
                print(
                    f"| {n_rows:,} | {algorithm}, {leaves:,} leaves | {scanned:.1f} s | "
                    f"{sample:.1f} s | {grow:.1f} s | {count:.1f} s | "
                    f"{(sample + count) / scanned:.1f} | {memory:,.0f} MB |",
                    flush=True,
                )


if __name__ == "__main__":
    learn(*sys.argv[1:]) if sys.argv[1:] else main()
