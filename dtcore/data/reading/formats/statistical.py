"""SPSS, Stata and SAS files to a grid, with their value labels and declared missing values."""

import pickle
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtcore.data.options import ReadOptions
from dtcore.data.reading import limits
from dtcore.data.reading.formats import readstat_process, statistical_dates
from dtcore.data.reading.grid import Declared, Grid, NoRows, damaged
from dtcore.data.reading.stored import as_text, declared_by
from dtcore.formatting import listed, quoted

_KILLED = -9  # as the system ends a process that takes too much memory
_SAS_MAGIC = rb"\0{12}\xc2\xea\x81%b\xb3\x14\x11\xcf\xbd\x92\x08\0"
# How a file starts, the program that writes it, and pyreadstat's name for its format.
_FORMATS = (
    (rb"\$FL[23]@\(#\)", "SPSS", "sav"),
    (rb".{456,470}SPSSPORT", "SPSS", "por"),
    (rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", "Stata", "dta"),
    (_SAS_MAGIC % rb"\x60", "SAS", "sas7bdat"),
    (rb"HEADER RECORD\*{7}LIB", "SAS", "xport"),
)


def statistical_format(data: bytes) -> tuple[str, str] | None:
    return next((found[1:] for found in _FORMATS if re.match(found[0], data, re.DOTALL)), None)


def is_catalog(data: bytes) -> bool:
    """SAS keeps value labels in a file of their own."""
    return re.match(_SAS_MAGIC % rb"\x63", data) is not None


def read_statistical(
    data: bytes, program: str, form: str, options: ReadOptions, catalog: bytes | None
) -> Grid:
    catalog = catalog if catalog and is_catalog(catalog) else None
    try:
        values, about = _load(data, form, options.encoding, catalog)
        table = pa.table({name: pa.array(v, from_pandas=True) for name, v in values.items()})
    except (ValueError, TypeError, OverflowError) as error:
        sentence = f"The {program} file is damaged, or its encoding is another one"
        raise damaged(sentence, error) from None
    limits.check_shape(*table.shape)
    if not len(table) or not table.columns:
        raise NoRows("The file has no rows of data.")
    label_sets = about["value_labels"] if options.metadata else {}
    columns, declared, notes = [], [], []
    written = about["original_variable_types"]
    weight = _spss_weight(data, written) if form == "sav" and options.metadata else None
    for name, column in zip(table.column_names, table.columns, strict=True):
        column = statistical_dates.converted(column, program, written.get(name) or "")
        if about["readstat_variable_types"].get(name) == "float" and column.type == pa.float64():
            column = column.cast(pa.float32())
        text, says = as_text(column), declared_by(column)
        labels = label_sets.get(about["variable_to_label"].get(name), {})
        measure = about["variable_measure"].get(name)
        present = column.drop_null().unique().to_pylist() if labels else []
        named = [value for value in present if value in labels]
        if named and _is_amount(present, labels, measure):
            codes = listed([f"{code:g} ({quoted(labels[code])})" for code in sorted(named)])
            notes.append(f"{name} is read as numbers, also where they have a label: {codes}.")
        elif named:
            text, levels = _labelled(column, present, labels)
            says = Declared("ordered" if measure == "ordinal" else "categorical", levels)
        columns.append(text)
        label = about["column_names_to_labels"].get(name) if options.metadata else None
        role: Any = "weight" if name == weight else None
        declared.append(replace(says, role=role, label=(label or "").strip()))
    lines = np.arange(1, len(table) + 1)
    return Grid(
        program.lower(),
        table.column_names,
        columns,
        lines,
        notes=tuple(notes),
        declared=tuple(declared),
    )


def _spss_weight(data: bytes, written: Mapping[str, str]) -> str | None:
    """The variable of WEIGHT BY. The header gives its place among the 8-byte slots of a row."""
    order: Any = "little" if data[64] else "big"  # by the layout code, which is 2 or 3
    wanted, slot = int.from_bytes(data[76:80], order), 1
    for name, declared in written.items():
        if slot == wanted:
            return name
        text = re.fullmatch(r"A(\d+)", declared or "")
        width = int(text[1]) if text else 8
        more = (width - 1) // 252 if width > 255 else 0  # a long text is kept in parts
        slot += 32 * more + -(-(width - 252 * more) // 8)
    return None


def _load(data: bytes, form: str, encoding: str | None, catalog: bytes | None) -> Any:
    request = pickle.dumps((data, form, encoding, catalog, limits.MAX_CELLS))
    command = [sys.executable, "-P", readstat_process.__file__]
    done = subprocess.run(command, input=request, capture_output=True, check=False)
    if done.returncode == _KILLED or (done.returncode and b"MemoryError" in done.stderr):
        raise MemoryError
    answer = ValueError() if done.returncode else pickle.loads(done.stdout)
    if isinstance(answer, Exception):
        raise answer
    return answer


def _is_amount(present: list[Any], labels: Mapping[Any, str], measure: str | None) -> bool:
    """An age with 99 for "refused", or a scale with a label at each end only."""
    if not all(isinstance(value, int | float) for value in present):
        return False
    bare = sum(value not in labels for value in present)
    return bare * 2 > len(present) or (bare > 1 and measure != "nominal")


def _labelled(
    column: pa.ChunkedArray, present: list[Any], labels: Mapping[Any, str]
) -> tuple[pa.ChunkedArray, tuple[str, ...]]:
    """The column as labels, and those in the order of their codes. Equal labels stay apart."""
    codes = pa.array(sorted(present), column.type)
    bare = as_text(pa.chunked_array([codes])).to_pylist()
    names = [
        labels.get(code, "").strip() or text
        for code, text in zip(sorted(present), bare, strict=True)
    ]
    uses = Counter(names)
    names = [f"{n} ({text})" if uses[n] > 1 else n for n, text in zip(names, bare, strict=True)]
    text = pc.take(pa.array(names, pa.string()), pc.index_in(column, codes)).fill_null("")
    return text, tuple(filter(None, names))
