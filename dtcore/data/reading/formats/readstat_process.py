"""pyreadstat as a program of its own, since a damaged file can crash the process that reads it.

It takes a pickle on its standard input and gives one on its output, so no row touches a disk.
"""

import io
import pickle
import sys
from typing import Any


def read(data: bytes, form: str, encoding: str | None, catalog: bytes | None, cells: int) -> Any:
    """The columns, and pyreadstat's metadata as a dict. It stops a row past that many cells."""
    import pyreadstat

    reader = getattr(pyreadstat, f"read_{form}")
    settings: dict[str, Any] = {"output_format": "dict"}
    if form != "por":
        settings["encoding"] = encoding
    width = reader(io.BytesIO(data), metadataonly=True, **settings)[1].number_columns
    more = {"row_limit": cells // max(width, 1) + 1, "disable_datetime_conversion": True}
    columns, about = reader(io.BytesIO(data), **more, **settings)
    if catalog:
        labels = pyreadstat.read_sas7bcat(io.BytesIO(catalog), **settings)[1]
        about.value_labels = labels.value_labels
    return columns, vars(about)


if __name__ == "__main__":
    try:
        answer = read(*pickle.load(sys.stdin.buffer))
    except Exception as error:
        answer = error if isinstance(error, MemoryError) else ValueError(str(error))
    pickle.dump(answer, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
