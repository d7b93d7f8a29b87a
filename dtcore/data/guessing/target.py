"""The columns that a table may be meant to predict, by their names, places and kinds."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtcore.data.guessing import names
from dtcore.data.guessing.columns import is_words
from dtcore.data.guessing.names import Vocabulary, words
from dtcore.data.read import ColumnInfo, Reading

_TARGET = Vocabulary(
    """target label y outcome response class decision result diagnosis dependent dv ziel
    zielvariable klasse ergebnis entscheidung diagnose objetivo clase etiqueta resultado diagnostico
    cible classe resultat esito alvo decisao uitkomst kelas hasil keputusan sonuc sinif karar klasa
    decyzja wynik класс результат решение диагноз 标签 类别 结果 目标 結果 결과"""
)
_EVENT = Vocabulary(
    """survived survive survival survivor died dead death deceased churn churned exited attrition
    default defaulted fraud fraudulent spam approved approval accepted admit admitted admission
    passed pass failed fail failure success converted conversion purchase purchased bought buy buys
    clicked subscribed cancelled canceled readmitted disease stroke malignant play played choice
    chosen species promoted hired won winner dropout delinquent responded participation cheat sold
    uberlebt bestanden gekauft kauft spielen gekundigt sobrevivio aprobado compra jugar juega
    abandono especie survecu reussi achat achete jouer joue espece sobreviveu aprovado jogar comprou
    giocare promosso geslaagd lulus kelulusan beli membeli main bermain layak diterima выжил купил
    играть отток 是否 好瓜 生存 流失 购买 合格 생존"""
)
_AMOUNT = Vocabulary(
    """price saleprice sales revenue profit wage wages earnings salary charges cost yield score
    grade gpa rating quality satisfaction risk status mpg strength rate mortality demand vote tip
    delay consumption performance effect growth resp preis umsatz gehalt lohn note ertrag precio
    ventas salario nota calificacion prix ventes salaire prezzo preco prijs harga nilai gaji
    penjualan fiyat cena ocena цена зарплата оценка 价格 成绩 価格 가격"""
)
_BACKGROUND = Vocabulary(
    """sex gender male female race ethnicity ethnic black white hispanic hisp married marital
    education educ region state country county city town district area location site zip postcode
    lat latitude lon long longitude treatment treat trt dose group block batch condition source
    comment comments note notes remark remarks description geschlecht alter stadt land sexo edad
    genero ciudad pais sexe ville idade sesso eta geslacht leeftijd kelamin umur usia kota cinsiyet
    yas пол возраст город 性别 年龄 性別 年齢 성별 나이"""
)
_SURE_LEAD = 2.0


@dataclass(frozen=True)
class Ranking:
    """Best first."""

    names: tuple[str, ...]
    is_unsure: bool


def is_named_as_target(name: str) -> bool:
    return _TARGET.is_all_of(name) or _EVENT.is_all_of(name)


def rank_targets(reading: Reading, passed_over: Collection[str]) -> Ranking:
    """A date, a single value or a list of ticked answers is nothing to predict."""
    usable = [c for c in reading.columns if c.used and c.kind != "date" and c.distinct > 1]
    usable = [c for c in usable if c.name not in passed_over] or usable
    table = _Candidates(reading.frame, usable)
    scores = {column.name: table.score(column) for column in reversed(usable)}
    if reading.target is not None:
        scores[reading.target] = np.inf
    ranked = sorted(scores, key=lambda name: -scores[name])
    lead = scores[ranked[0]] - scores[ranked[1]] if len(ranked) > 1 else np.inf
    return Ranking(tuple(ranked), lead < _SURE_LEAD)


class _Candidates:
    def __init__(self, frame: pd.DataFrame, columns: list[ColumnInfo]) -> None:
        self.frame = frame
        self.columns = columns
        self.likely = [c for c in columns if not self._is_hopeless(c)] or columns
        self.stems = Counter(_stem(c.name) for c in columns)
        self.n_few_valued = sum(map(self._has_classes, columns))

    def score(self, column: ColumnInfo) -> float:
        return self._by_name(column) + self._by_place(column) + self._by_kind(column)

    def _by_name(self, column: ColumnInfo) -> float:
        name = column.name
        if _TARGET.is_all_of(name):
            return 5.0
        if _EVENT.is_all_of(name):
            return 4.5
        if _EVENT.is_in(name) or _TARGET.is_in(name):
            return 2.5
        if _AMOUNT.is_all_of(name):
            return 3.0
        if _BACKGROUND.is_in(name) or names.is_about_time(name):
            return -3.0
        if names.identified(name) is not None:
            return -3.0
        return 2.0 if _AMOUNT.is_in(name) else 0.0

    def _by_place(self, column: ColumnInfo) -> float:
        if column is self.likely[-1]:
            return 2.5
        return 1.5 if column is self.likely[0] else 0.0

    def _by_kind(self, column: ColumnInfo) -> float:
        score = -6.0 * self._is_hopeless(column) - 3 * column.missing / len(self.frame)
        if self.stems[_stem(column.name)] > 2:
            score -= 2
        if self._has_classes(column) and self.n_few_valued == 1 and len(self.columns) > 2:
            score += 1
        return score

    def _has_classes(self, column: ColumnInfo) -> bool:
        return column.distinct == 2 or is_words(self.frame[column.name])

    def _is_hopeless(self, column: ColumnInfo) -> bool:
        filled = len(self.frame) - column.missing
        is_text = column.kind == "categorical"
        too_many = column.distinct > 50 or (column.distinct > 4 and column.distinct * 2 > filled)
        return (is_text and too_many) or filled <= 0.2 * len(self.frame)


def _stem(name: str) -> str:
    return "".join(words(name)[:1])
