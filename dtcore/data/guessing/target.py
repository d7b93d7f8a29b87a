"""The columns that a table may be meant to predict, by their names, places and kinds."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtcore.data.column_format import ColumnInfo
from dtcore.data.guessing import vocabulary
from dtcore.data.guessing.column_facts import GLANCE, codes_of, is_whole, n_pairs
from dtcore.data.guessing.memorising import are_codes, is_serial
from dtcore.data.guessing.vocabulary import Vocabulary, words
from dtcore.data.read import Reading
from dtcore.data.schema import MAX_CLASSES

_TARGET = Vocabulary(
    """target label y outcome response class decision result diagnosis dependent dv ziel
    zielvariable klasse ergebnis entscheidung diagnose objetivo clase etiqueta resultado
    diagnostico cible classe resultat esito alvo decisao uitkomst kelas hasil keputusan
    sonuc sinif karar klasa decyzja wynik класс результат решение диагноз 标签 类别 结果 目标 結果
    결과"""
)
_EVENT = Vocabulary(
    """survived survive survival died dead death deceased churn churned exited attrition
    defaulted fraud fraudulent spam approved approval admit admitted passed pass success
    converted conversion purchased bought buy buys clicked subscribed cancelled canceled
    readmitted malignant play species promoted hired won dropout cheat sold uberlebt
    bestanden gekauft kauft spielen gekundigt sobrevivio aprobado compra jugar juega
    abandono especie survecu reussi achete jouer joue espece sobreviveu aprovado jogar
    comprou giocare promosso geslaagd lulus kelulusan beli membeli bermain layak diterima
    выжил купил играть отток 好瓜 生存 流失 购买 合格 생존"""
)
_MEASURE = Vocabulary(
    """price saleprice sales revenue profit wage wages earnings salary charges cost yield
    score grade gpa rating quality satisfaction risk status mpg strength rate mortality
    demand vote tip delay consumption performance effect growth resp preference output
    returns accuracy deaths fatalities achievement ach value preis umsatz gehalt lohn ertrag
    precio ventas salario nota calificacion prix ventes salaire prezzo preco prijs harga
    nilai gaji penjualan fiyat cena ocena цена зарплата оценка 价格 成绩 価格 가격"""
)
_EITHER = Vocabulary(  # the outcome of one table, and a predictor in the next
    """default disease stroke diabetes cancer accepted admission failed fail failure
    purchase choice chosen winner win delinquent responded participation left late recommend
    achat"""
)
_BACKGROUND = Vocabulary(
    """sex gender male female race ethnicity ethnic black white hispanic hisp married
    marital education educ edu smoke smoker smoking region country county city town district
    location site zip postcode lat latitude lon long longitude treatment treat trt dose
    group block batch source geschlecht alter stadt land sexo edad genero ciudad pais sexe
    ville idade sesso eta geslacht leeftijd kelamin umur usia kota cinsiyet yas пол возраст
    город 性别 年龄 性別 年齢 성별 나이"""
)
_POSTCODE = Vocabulary("zip zipcode postcode postal plz")
_REMARK = Vocabulary("comment comments notes remark remarks description kommentar bemerkung")
_FILLERS = ("is", "has", "was", "did", "will", "flag", "var", "variable", "value", "final")
_TRANSFORMS = ("l", "ln", "log", "sq", "sqr", "squared", "sqrt")
_SURE_LEAD = 2.0  # points. With a smaller lead the next two columns are offered.
_NEAR = 1.0  # points, within which a column of two classes takes third place
_FEW_CLASSES = 7  # an outcome seldom has more
_MOST_COMPARED = 20
_TEXTBOOK_ROWS = 25  # so short a table nearly always ends with its target


class TargetRanking(NamedTuple):
    """Best first."""

    names: tuple[str, ...]
    is_unsure: bool


def is_named_as_target(name: str) -> bool:
    whole = "".join(word for word in words(name) if word not in _FILLERS)
    return _TARGET.is_all_of(whole) or _EVENT.is_all_of(whole)


def rank_targets(
    reading: Reading, passed_over: Collection[str | None], group: str | None
) -> TargetRanking:
    """A date, a single value or a list of ticked answers is nothing to predict."""
    usable = [
        column
        for column, form in zip(reading.columns, reading.formats, strict=True)
        if column.used and column.kind not in ("date", "time") and not form.separators
    ]
    usable = [column for column in usable if column.distinct > 1]
    usable = [column for column in usable if column.name not in passed_over] or usable
    usable = [column for column in usable if not _identifies(reading.frame, column)] or usable
    table = _Candidates(reading.frame, usable, group)
    scores = {column.name: table.score(column) for column in reversed(usable)}
    if reading.target is not None:
        scores[reading.target] = np.inf
    ranked = sorted(scores, key=lambda name: -scores[name])
    lead = scores[ranked[0]] - scores[ranked[1]] if len(ranked) > 1 else np.inf
    # Of the runners-up, one of two classes comes before any that is only a little likelier.
    of_two = {c.name for c in table.plausible if c.distinct == 2 and not table.is_dummy(c)}
    best = next((name for name in ranked[1:] if name in of_two), None)
    if best in ranked[3:] and scores[str(best)] >= scores[ranked[2]] - _NEAR:
        ranked.insert(2, ranked.pop(ranked.index(best)))
    return TargetRanking(tuple(ranked), lead < _SURE_LEAD)


def _identifies(frame: pd.DataFrame, column: ColumnInfo) -> bool:
    if column.kind != "numeric" or column.distinct <= 2 * _FEW_CLASSES:
        return False
    series = frame[column.name]
    is_code = _POSTCODE.is_in(column.name) and is_whole(series)
    return is_code or is_serial(series) or are_codes(series, np.arange(len(series)))


class _Candidates:
    """Points for and against each column. A point is about threefold odds."""

    def __init__(self, frame: pd.DataFrame, columns: list[ColumnInfo], group: str | None) -> None:
        self.n_rows = len(frame)
        self.n_columns = len(columns)
        self.top = frame.head(GLANCE)
        self.group = self.top.get(group)
        self.spelled = {"".join(words(column.name)) for column in columns}
        self.stems = Counter(words(column.name)[:1] for column in columns)
        self.n_dummies = sum(c.kind == "numeric" and c.distinct == 2 for c in columns)
        self.n_worded = sum(c.kind != "numeric" for c in columns)
        self.likely = [c for c in columns if not self._is_unlikely(c)] or columns
        self.lone_classes = self._lone_classes(columns)
        self.blank_for = self._blank_for(columns)
        self.given = {c.name for c in columns if self._is_given(c)}
        open_ended = [c for c in self.likely if c.name not in self.given]
        self.plausible = [c for c in open_ended if not self._is_background(c)] or self.likely
        self.varied = [c for c in self.plausible if c.kind == "numeric" and c.distinct > 12]

    def score(self, column: ColumnInfo) -> float:
        by_structure = (
            (3.0, column is self.lone_classes),
            (2.5, column.name in self.blank_for.values()),
            (-3.0, column.name in self.blank_for),
        )
        points = sum(points for points, holds in by_structure if holds)
        return points + self._by_name(column) + self._by_place(column) + self._by_kind(column)

    def _lone_classes(self, columns: list[ColumnInfo]) -> ColumnInfo | None:
        """Without a header: a first column of a few values, sorted, before measurements alone."""
        if len(columns) < 4 or not all(re.fullmatch(r"column_\d+", c.name) for c in columns):
            return None
        first, *rest = columns
        are_measured = all(c.kind == "numeric" and c.distinct > 2 * _FEW_CLASSES for c in rest)
        is_sorted = first.distinct <= 2 * _FEW_CLASSES and self._is_sorted(first)
        return first if are_measured and is_sorted else None

    def _blank_for(self, columns: list[ColumnInfo]) -> dict[str, str]:
        """The amounts that exist only for one of two classes, as a salary does for those who were
        hired, with the column of those classes. The amount as a target would lose a whole class."""
        found = {}
        of_two = [c.name for c in columns if c.distinct == 2 and not c.missing][:_MOST_COMPARED]
        for column in columns:
            if of_two and column.kind == "numeric" and 0.05 < column.missing / self.n_rows < 0.8:
                blank = self.top[column.name].isna().to_numpy(np.int64)
                for name in of_two if 0 < blank.sum() < len(blank) else ():
                    if n_pairs(blank, codes_of(self.top[name])) == 2:
                        found[column.name] = name
        return found

    def _by_name(self, column: ColumnInfo) -> float:
        name, is_binary = column.name, column.distinct == 2
        if words(name) == ("y",) and "x" in self.spelled and column is not self.likely[-1]:
            return 0.0  # a coordinate
        if is_named_as_target(name):
            return 5.0
        if _EITHER.is_all_of(name):
            return 2.6
        if _EVENT.is_in(name) or _EITHER.is_in(name):
            return 2.2 if is_binary else 1.5 * (column is self.likely[-1])
        if self._is_background(column):
            return -1.5
        if _MEASURE.is_all_of(name):
            return 2.2
        return 1.2 * (_TARGET.is_in(name) or _MEASURE.is_in(name)) * (words(name)[:1] != ("y",))

    def _by_place(self, column: ColumnInfo) -> float:
        """Textbooks and competitions end with the outcome, and statisticians often begin there."""
        is_first, is_last = column is self.plausible[0], column is self.plausible[-1]
        is_textbook = self.n_rows <= _TEXTBOOK_ROWS
        is_plausible = is_last or (is_textbook and self._has_classes(column))
        ends_table = is_plausible and column is self.likely[-1]
        reasons = (
            (1.0, is_first),
            (1.0, column is self.likely[0] and self._counts_events(column)),
            (0.6, is_last),
            (0.7, ends_table),
            (1.0, ends_table and self._has_classes(column)),
            (1.5, ends_table and is_textbook),
            (0.6, (is_first or is_last) and column.distinct == 2),
            (0.6, column in self.varied[:1] + self.varied[-1:]),
        )
        return sum(points for points, holds in reasons if holds)

    def _by_kind(self, column: ColumnInfo) -> float:
        is_last, is_worded = column is self.likely[-1], column.kind != "numeric"
        parts = words(column.name)
        against = (
            (4.0, self._is_hopeless(column)),
            (1.0, self._is_transformed(column)),
            (0.3, column.missing > 0),
            (0.7, column.missing > 0.2 * self.n_rows),
            (0.5, self.stems[parts[:1]] > 2),
            (0.6, any(map(str.isdigit, parts))),
            (
                0.5 if is_last else 1.0,
                is_worded and column.distinct > 2 and not self._is_label(column),
            ),
            (1.5, self.is_dummy(column) and self._by_name(column) <= 0 and not is_last),
            (1.5, column.name in self.given),
        )
        return -sum(points for points, holds in against if holds)

    def _has_classes(self, column: ColumnInfo) -> bool:
        if column.kind == "numeric":
            return column.distinct == 2 and not self.is_dummy(column)
        return column.distinct <= _FEW_CLASSES or self.n_worded == 1

    def _counts_events(self, column: ColumnInfo) -> bool:
        """Whole numbers that are mostly small, with a long tail, as of visits or children."""
        series = self.top[column.name]
        is_tailed = column.distinct > 6 and is_whole(series) and series.skew() > 0.7
        return bool(is_tailed and series.min() == 0 and series.median() <= 5)

    def _is_label(self, column: ColumnInfo) -> bool:
        """By its name, or as the only words beside several measurements."""
        n_measurements = len(self.likely) - 1
        is_only = column.kind != "numeric" and self.n_worded == 1
        is_only = is_only and n_measurements >= (2 if column is self.likely[-1] else 3)
        return is_only or is_named_as_target(column.name) or column is self.lone_classes

    def _is_given(self, column: ColumnInfo) -> bool:
        """Whether it looks laid down by a study's design, and not observed."""
        if self._is_label(column):
            return False
        if self._is_fixed_in_groups(column):
            return True
        if column is self.likely[-1]:  # tables are often sorted by their class, or balanced in it
            is_design = column.distinct > 2 or any(map(self._is_set, self.likely[:-1]))
            return self._is_set(column) and is_design
        return self._is_sorted(column) or self._is_set(column)

    def is_dummy(self, column: ColumnInfo) -> bool:
        return column.kind == "numeric" and column.distinct == 2 and self.n_dummies > 3

    def _is_background(self, column: ColumnInfo) -> bool:
        name = column.name
        if is_named_as_target(name) or any(v.is_in(name) for v in (_EVENT, _EITHER)):
            return False
        is_when = vocabulary.CALENDAR.is_in(name) or vocabulary.OCCASION.is_all_of(name)
        if words(name) == ("time",) and column.distinct * 2 > self.n_rows:
            is_when = self.top[name].is_monotonic_increasing  # or else it is how long a thing took
        is_who = vocabulary.identified(name) is not None or vocabulary.PERSON.is_all_of(name)
        is_what = _BACKGROUND.is_in(name) or (words(name) == ("state",) and column.distinct > 3)
        if _MEASURE.is_in(name) and len(words(name)) > 1:  # price_per_day, but not marital_status
            return is_what and column.kind != "numeric"
        return is_when or is_who or is_what

    def _is_unlikely(self, column: ColumnInfo) -> bool:
        is_numbered = self.is_dummy(column) and column.name[-1].isdigit()
        is_one_hot = is_numbered and self.stems[words(column.name)[:1]] < self.n_columns
        return is_one_hot or self._is_hopeless(column) or self._is_transformed(column)

    def _is_hopeless(self, column: ColumnInfo) -> bool:
        """Names, or a few stray remarks."""
        filled = self.n_rows - column.missing
        too_many = column.distinct > 50 or (column.distinct > 5 and column.distinct * 2 > filled)
        if is_named_as_target(column.name) and column.distinct * 2 <= filled:
            too_many = column.distinct > MAX_CLASSES
        is_text = column.kind == "categorical" and (too_many or _REMARK.is_in(column.name))
        return is_text or filled <= 0.2 * self.n_rows

    def _is_transformed(self, column: ColumnInfo) -> bool:
        """The logarithm or the square of another column, by its name."""
        name = "".join(words(column.name))
        bare = {cut(mark) for mark in _TRANSFORMS for cut in (name.removeprefix, name.removesuffix)}
        return any(len(other) > 2 and other in self.spelled for other in bare - {name})

    def _is_set(self, column: ColumnInfo) -> bool:
        """Every value exactly as often as the next, as an experiment sets its factors."""
        if not 20 <= self.n_rows <= GLANCE or self.n_rows % column.distinct:
            return False
        sizes = np.unique(codes_of(self.top[column.name]), return_counts=True)[1]
        return bool(sizes.min() == sizes.max() > 1)

    def _is_sorted(self, column: ColumnInfo) -> bool:
        codes = codes_of(self.top[column.name])
        n_runs = np.count_nonzero(codes[1:] != codes[:-1]) + 1
        return bool(n_runs == column.distinct < len(codes) / 2)

    def _is_fixed_in_groups(self, column: ColumnInfo) -> bool:
        if self.group is None:
            return False
        groups = codes_of(self.group)
        n_groups = len(np.unique(groups))
        is_fixed = n_pairs(groups, codes_of(self.top[column.name])) == n_groups
        return is_fixed and 1 < n_groups <= len(groups) / 2
