"""Parquet and CSV files, or a folder of them, which DuckDB reads in place."""

import glob
import re
from pathlib import Path

import pyarrow as pa

from dtcore.data.options import ReadOptions
from dtcore.data.sources import large_files
from dtcore.data.sources.engine import Stored, Watch
from dtcore.data.sources.engines.duckdb import DuckDBEngine
from dtcore.data.sources.source import Source

_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_MOMENTS = "['%Y-%m-%d', '%Y-%m-%d %H:%M:%S', '%Y-%m-%dT%H:%M:%S']"


class FileEngine(DuckDBEngine):
    """A CSV's cells stay text, so that they mean what they would in a small file."""

    def __init__(self, source: Source, options: ReadOptions, watch: Watch | None = None) -> None:
        super().__init__(source, False, watch)
        self._path = Path(source.location)
        self._files = large_files.files_in(self._path)
        self._layout = None
        if not large_files.is_parquet(self._files[0]):
            self._layout = large_files.layout_of(self._files, options)
            self._files, self.guesses = list(self._layout.files), self._layout.guesses

    def _connect(self) -> None:
        self._open(":memory:", read_only=False)

    def _relation(self) -> str:
        string, layout = self.syntax.string, self._layout
        paths = ", ".join(string(glob.escape(str(file.absolute()))) for file in self._files)
        within = (file.relative_to(self._path) for file in self._files)
        is_partitioned = self._path.is_dir() and all("=" in str(file.parent) for file in within)
        partitions = f"hive_partitioning = {is_partitioned}"
        if layout is None:
            return f"read_parquet([{paths}], union_by_name = true, {partitions})"
        columns = ", ".join(f"{string(name)}: 'VARCHAR'" for name in layout.names)
        return (
            f"read_csv([{paths}], columns = {{{columns}}}, auto_detect = false, header = false, "
            f"skip = {layout.skip}, delim = {string(layout.guesses.delimiter or ',')}, "
            f"""quote = '"', escape = '"', encoding = '{layout.encoding}', """
            f"{partitions}, hive_types_autocast = false)"
        )

    def _describe(self) -> list[tuple[str, str, pa.DataType | None, str]]:
        return [found for found in super()._describe() if not _PANDAS_INDEX.fullmatch(found[0])]

    def _places(self) -> list[str]:
        places = ["file_index", "file_row_number"]
        names = self._connection.sql(f"SELECT * FROM {self.relation} LIMIT 0").columns
        is_shadowed = {*places} & {*map(str.lower, names)}
        return ["ROW_NUMBER() OVER ()"] if self._layout or is_shadowed else places

    def number(self, column: Stored, cell: str) -> str | None:
        if column.type != pa.string():
            return super().number(column, cell)
        return f"CASE WHEN NOT contains({cell}, '_') THEN TRY_CAST({cell} AS DOUBLE) END"

    def moment(self, column: Stored, cell: str) -> str | None:
        if column.type != pa.string():
            return super().moment(column, cell)
        return f"CASE WHEN {cell} LIKE '____-__-__%' THEN try_strptime({cell}, {_MOMENTS}) END"

    def _explain(self, error: BaseException) -> str:
        words, name = str(error), self.source.name
        where = f"Line {line[1]}" if (line := re.search(r"on Line: (\d+)", words)) else "A line"
        if file := re.search(r"(?m)^\s*file = (.*)$", words):
            name = Path(file[1]).name
        if "Expected Number of Columns" in words:
            return f"{where} of {name} has more or fewer cells than the header. Mend that line."
        if re.search("Invalid unicode|not (latin-1|utf-16|utf-8) encoded", words):
            return f"{name} has letters in another encoding. Save it as UTF-8, or as Parquet."
        return super()._explain(error)
