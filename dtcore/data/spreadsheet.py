"""Tables to download, safe to open in a spreadsheet."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"  # without it, Excel takes UTF-8 for the local code page
_ROWS_PER_BATCH = 100_000
_FORMULA = r"^(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_HARMLESS = r"^ *(?:[+-]+|[+-][$€£]?[0-9.,][0-9., ]*(?:[eE][+-]?[0-9]+)? ?[%€]?|-inf) *$"


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 CSV without the index. Text that would run as a formula gets a leading apostrophe."""
    if not len(frame.columns):
        return _BYTE_ORDER_MARK
    header = _escape(pa.array([str(name) for name in frame.columns], pa.string()))
    parts = [_BYTE_ORDER_MARK, ",".join(header.to_pylist()).encode(), b"\r\n"]
    for start in range(0, len(frame), _ROWS_PER_BATCH):
        batch = frame.iloc[start : start + _ROWS_PER_BATCH]
        columns = [_cells(series) for _, series in batch.items()]
        if len(columns) == 1:  # an empty line would not be a row
            columns = [pc.if_else(pc.equal(columns[0], ""), '""', columns[0])]
        lines = pc.binary_join_element_wise(*columns, ",")
        text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\r\n")
        parts += [text[0].as_buffer().to_pybytes(), b"\r\n"]
    return b"".join(parts)


def _cells(series: pd.Series) -> pa.Array:
    if series.dtype.kind in "fiu":
        return _array(series).cast(pa.string()).fill_null("")
    if isinstance(series.dtype, pd.ArrowDtype) and series.dtype.kind == "U":
        texts = _array(series).fill_null("")
    else:
        texts = _array(series.astype("str")).cast(pa.string()).fill_null("")
    return _escape(texts)


def _array(series: pd.Series) -> pa.Array:
    array = pa.array(series, from_pandas=True)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _escape(texts: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(texts, _FORMULA)
    if risky.true_count:
        risky = pc.and_not(risky, pc.match_substring_regex(texts, _HARMLESS))
        texts = pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)
    # Excel splits at semicolons or tabs in some locales, and a formula could start there.
    special = pc.match_substring_regex(texts, '[",;\t\r\n]')
    if special.true_count:
        inner = pc.replace_substring(texts, '"', '""')
        texts = pc.if_else(special, pc.binary_join_element_wise('"', inner, '"', ""), texts)
    return texts
