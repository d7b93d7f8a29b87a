"""Each file of a folder means what it means alone, and so does a file past the limits."""

import gzip

import numpy as np
import pandas as pd
import pytest

from dtcore.cli import main
from dtcore.data.options import ReadOptions
from dtcore.data.read import read_bytes, read_file
from dtcore.data.reading import limits, parts
from dtcore.database.origin import Origin
from dtcore.database.source import source_of
from dtcore.errors import UserError

CITIES = ["München", "Köln", "Düsseldorf"]
whole_or_sampled = pytest.mark.parametrize("sample", [None, 100_000])


def table(n=60, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, n).round(2)
    return pd.DataFrame({"x": x, "city": rng.choice(CITIES, n), "y": np.where(x > 5, "yes", "no")})


def read(path, sample=None, **options):
    """A sample that large draws every row, through the engine."""
    return Origin(source_of(str(path), sampled=True)).read(ReadOptions(**options), sample)


@whole_or_sampled
def test_files_of_every_format_and_habit_are_one_table(tmp_path, sample):
    ways = {
        "2021.xlsx": table().to_excel,
        "2022.csv.bz2": table().to_csv,
        "2023.csv.zip": table().to_csv,
        "licenses_2024.csv": table()[["y", "city", "x"]].to_csv,
        "latin.csv": lambda path, **how: table().to_csv(path, encoding="latin-1", **how),
        "quotes.csv": lambda path, **how: table().to_csv(path, quotechar="'", quoting=2, **how),
        "commas.csv": lambda path, **how: table().to_csv(path, sep=";", decimal=",", **how),
        "typed.parquet": table().to_parquet,
        "empty.csv": table()[:0].to_csv,
        "_old.csv": table().to_csv,
        "README.txt": table().to_csv,
    }
    for name, write in ways.items():
        write(tmp_path / name, index=False)
    reading = read(tmp_path, sample)
    found = reading.frame[["x", "city", "y"]].to_numpy().tolist()
    assert found == table().to_numpy().tolist() * 8
    assert all(name in " ".join(reading.notes) for name in ("empty.csv", "_old.csv", "README.txt"))


def test_files_with_one_header_are_still_read_each_as_it_is_alone(tmp_path):
    plain = table().to_csv(index=False)
    in_one_cell = "".join(f'"{line}"\n' for line in plain.splitlines())
    total = f"{table().x.sum():.2f},Total,\n"
    texts = [plain, plain + total, plain + "\nSource: our survey\n", in_one_cell, in_one_cell]
    for k, text in enumerate(texts):
        (tmp_path / f"{k}.csv").write_text(text, "utf-8")
    assert read(tmp_path).frame.to_numpy().tolist() == table().to_numpy().tolist() * len(texts)


@whole_or_sampled
def test_each_file_has_its_own_date_order_or_is_named(tmp_path, sample):
    table().assign(day="28/01/2024").to_csv(tmp_path / "eu.csv", index=False)
    table().assign(day=["01/03/2024", "01/25/2024"] * 30).to_csv(tmp_path / "us.csv", index=False)
    days = read(tmp_path, sample).frame.day.dt.strftime("%d %b").unique()
    assert days.tolist() == ["28 Jan", "03 Jan", "25 Jan"]
    table().assign(day="01/03/2024").to_csv(tmp_path / "us.csv", index=False)
    with pytest.raises(UserError, match=r"day in us\.csv .* --day-first"):
        read(tmp_path, sample)
    assert read(tmp_path, sample, day_first=True).frame.day.max() == pd.Timestamp("2024-03-01")


@whole_or_sampled
@pytest.mark.parametrize("name", ["part.csv", "part.parquet", "000000_0"])
def test_only_folders_within_the_source_are_partitions(tmp_path, name, sample):
    def write(rows, folder):
        folder.mkdir(parents=True, exist_ok=True)
        rows = rows.sample(frac=1, random_state=0)  # which gives it an index to save
        rows.to_csv(folder / name, index=False) if "csv" in name else rows.to_parquet(folder / name)

    source = tmp_path / "x=3" / "events"
    write(table().assign(year=2026), source)
    for year in 2024, 2025:
        write(table(), source / f"year={year}")
    frame = read(source, sample).frame
    assert list(frame) == ["x", "city", "y", "year"]
    assert frame.year.value_counts().to_dict() == {2024: 60, 2025: 60, 2026: 60}
    assert set(frame.x) == set(table().x)


@whole_or_sampled
def test_parquets_own_types_hold(tmp_path, sample):
    rows = table().assign(
        wait=pd.to_timedelta(np.arange(60) * 90, "min"),
        month=pd.period_range("2024-01", periods=60, freq="M"),
        size=pd.Categorical(["s", "l", "m"] * 20, ["s", "m", "l"], ordered=True),
    )
    for kept in rows, rows[["x", "size"]]:
        kept.to_parquet(tmp_path / "a.parquet")
        pd.testing.assert_frame_equal(
            read(tmp_path, sample).frame, read_file(tmp_path / "a.parquet").frame
        )


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_file_past_the_limits_is_read_as_a_small_one(tmp_path, monkeypatch, encoding):
    rows = table(3_000)[["city", "x"]].assign(amount=np.arange(3_000) % 97)
    rows.loc[:1_500, "city"] = 'Bonn\n"am Rhein"'
    text = f"Sales\n\n{rows.to_csv(index=False)}Total,{rows.x.sum():.2f},{rows.amount.sum()}\n"
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress(text.encode(encoding)))
    small = read_file(path)
    assert len(small.frame) == 3_000
    monkeypatch.setattr(parts, "is_past_limits", lambda _: True)
    monkeypatch.setattr(parts, "_PART_BYTES", 20_000)
    large = read(path, 100_000)
    pd.testing.assert_frame_equal(large.frame, small.frame)
    assert f"a.csv.gz: {next(note for note in small.notes if 'total' in note)}" in large.notes
    path.write_bytes(gzip.compress(text.replace("Total,", "a,b,c,").encode(encoding)))
    with pytest.raises(UserError, match=f"Line {text.count(chr(10))} has 5 fields"):
        read(path)


def test_a_scored_folder_keeps_a_total_in_its_place(tmp_path, capsys):
    (folder := tmp_path / "new").mkdir()
    table().to_csv(folder / "a.csv", index=False)
    main(["fit", str(folder), "--output", str(tmp_path / "m.json")])
    (folder / "0.csv").write_text("x,city,y\n1,Köln,no\n9,Köln,yes\n8,Köln,yes\n18,Total,\n")
    main(["predict", str(tmp_path / "m.json"), str(folder), "--output", str(tmp_path / "out.csv")])
    found = pd.read_csv(tmp_path / "out.csv")
    assert found["flags"].dropna().to_dict() == {3: "not scored: a total"}
    assert found.prediction.fillna("").tolist() == found.y.fillna("").tolist()


def test_folders_that_are_no_table(tmp_path):
    with pytest.raises(UserError, match="holds no table"):
        read(tmp_path)
    rows = "1,yes\n2,no\n" * 20
    (tmp_path / "a.csv").write_text(f"age,sold\n{rows}")
    for text, words in {
        f"age,paid\n{rows}": "b.csv has other columns than a.csv: paid",
        f"age,sold\n{rows}3,no,no\n": "b.csv: Line 42",
    }.items():
        (tmp_path / "b.csv").write_text(text)
        with pytest.raises(UserError, match=words):
            read(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(UserError, match="Delta format"):
        read(tmp_path)


def test_a_limit_is_named_before_the_rows_are_built(monkeypatch):
    attributes = "".join(f"@attribute a{i} numeric\n" for i in range(9_000))
    with pytest.raises(UserError, match="900,000,000 cells"):
        read_bytes((f"@relation r\n{attributes}@data\n" + "{1 1}\n" * 100_000).encode(), "a.arff")
    line = gzip.compress(b"a,b\n1,") + gzip.compress(b"x" * 2**24) * 140
    with pytest.raises(UserError, match=f"{limits.MAX_LINE_CHARACTERS:,} characters"):
        read_bytes(line, "line.csv.gz")
