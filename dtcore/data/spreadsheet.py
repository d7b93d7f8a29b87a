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
    if isinstance(series.dtype, pd.CategoricalDtype) and len(series.cat.categories) < len(series):
        codes = series.cat.codes.to_numpy()
        levels = _cells(series.cat.categories.to_series())
        return levels.take(pa.array(codes, mask=codes < 0)).fill_null("")
    is_text = isinstance(series.dtype, pd.ArrowDtype) and series.dtype.kind == "U"
    texts = _array(series if is_text else series.astype("str")).cast(pa.string()).fill_null("")
    return _escape(pa.concat_arrays([texts]))  # a copy that holds only this batch's bytes


def _array(series: pd.Series) -> pa.Array:
    array = pa.array(series, from_pandas=True)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _escape(texts: pa.Array) -> pa.Array:
    # One look at the raw bytes spares most columns a pattern match for each cell.
    raw = texts.buffers()[2].to_pybytes() if len(texts) else b""
    if not raw.isascii() or any(mark in raw for mark in b"=+-@\t\r"):
        risky = pc.match_substring_regex(texts, _FORMULA)
        harmless = pc.match_substring_regex(texts.filter(risky), _HARMLESS)
        if harmless.false_count:
            risky = pc.replace_with_mask(risky, risky, pc.invert(harmless))
            texts = pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)
    # Excel splits at semicolons or tabs in some locales, and a formula could start there.
    if any(mark in raw for mark in b'",;\t\r\n'):
        special = pc.match_substring_regex(texts, '[",;\t\r\n]')
        inner = pc.replace_substring(texts, '"', '""')
        texts = pc.if_else(special, pc.binary_join_element_wise('"', inner, '"', ""), texts)
    return texts
