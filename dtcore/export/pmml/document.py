"""A model as PMML 4.4.

PMML's own strategies for shared-out rows and for votes leave ties to the scorer, and not every
scorer has them. So those are spelled out as arithmetic, which all scorers do alike.
"""

import re
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.data.reading.cells import MISSING_AMONG_NUMBERS
from dtcore.errors import UserError
from dtcore.export.pmml.fields import CellFields, is_given_as_text
from dtcore.export.pmml.terms import (
    Fields,
    Term,
    apply,
    compound,
    derived,
    element,
    ref,
    simple,
    total,
)
from dtcore.model import routing
from dtcore.model.ensemble import Ensemble
from dtcore.model.models import TIE, CutOff, Model, TreeModel
from dtcore.model.ruleset import RuleSet
from dtcore.model.split import Split

_NAMESPACES = {"xmlns": "http://www.dmg.org/PMML-4_4", "xmlns:data": "urn:decision-tree-explorer"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_IF_INVALID = {True: "asIs", False: "returnInvalid"}
_FEW_CLASSES = 12  # with more, only a node where a row can end lists them
_BEYOND_ANY_MERIT = 1e300
_DEEPEST_NESTING = 200  # XML parsers commonly stop at 256


def to_pmml(model: Model) -> str:
    writer = _Writer(model)
    root = element(
        "PMML",
        element("Header", element("Application", name="Decision Tree Explorer")),
        element("DataDictionary", *writer.data_fields()),
        element("TransformationDictionary", *writer.cells.derived),
        writer.whole_model(),
        version="4.4",
        **_NAMESPACES,
    )
    ElementTree.indent(root, " ")
    text = ElementTree.tostring(root, "unicode").replace("\r", "&#13;")
    if found := _NOT_XML.search(text):
        raise UserError(
            f"PMML cannot express this model: a name or value holds the control character "
            f"{found[0]!r}, which XML forbids."
        )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


class _Writer:
    def __init__(self, model: Model) -> None:
        self.model, self.schema, self.fields = model, model.schema, Fields(model)
        self.function = "regression" if self.schema.is_regression else "classification"
        self.sums: list[Element] = []
        self.cells = CellFields(self.fields)
        self.guard = [] if self.cells.is_readable is None else [self.cells.is_readable]
        self.inputs = {c.source: is_given_as_text(c) for c in self.fields.inputs}

    def data_fields(self) -> Iterator[Element]:
        for name, is_text in self.inputs.items():
            words = () if is_text else sorted(MISSING_AMONG_NUMBERS)
            values = (element("Value", value=word, property="missing") for word in words)
            yield element("DataField", *values, name=name, **_type(is_text))
        classes = (element("Value", value=label) for label in self.schema.classes)
        name, has_classes = self.schema.target.name, not self.schema.is_regression
        yield element("DataField", *classes, name=name, **_type(has_classes))

    def whole_model(self) -> Element:
        model, has_probabilities = self.model, False
        if isinstance(model, RuleSet):
            whole = self._votes(model) if model.voting else self._first_rule(model)
        elif isinstance(model, Ensemble):
            whole, has_probabilities = self._boosted(model), model.cut_off is None
        else:
            assert isinstance(model, TreeModel)
            if model.depth > _DEEPEST_NESTING:
                whole = self._blended(model)
            elif routing.has_fractions(model):
                whole = self._by_completeness(self._tree(model), self._blended(model))
            else:
                whole = self._tree(model)
            has_probabilities = _gives_likeliest(model) or whole.tag == "TreeModel"
        if self.guard and whole.tag in ("RuleSetModel", "RegressionModel"):
            whole = self._first_of(("no cell in doubt", [], whole))
        output = element("Output", *self._outputs(has_probabilities))
        segments = [segment[1] for segment in whole.iterfind("Segmentation/Segment")]
        for part in (whole, *segments):  # some scorers give only the chosen segment's outputs
            part.insert(1, output)
        return whole

    def _outputs(self, has_probabilities: bool) -> Iterator[Element]:
        name = self.fields.fresh("prediction")
        yield element(
            "OutputField", name=name, feature="predictedValue", **_type(bool(self.schema.classes))
        )
        for label in self.schema.classes if has_probabilities else ():
            name = self.fields.fresh(f"probability({label})")
            kind = _type(is_text=False)
            yield element("OutputField", name=name, feature="probability", value=label, **kind)

    def _part(self, tag: str, *content: Element, **attributes: object) -> Element:
        inputs = (
            element("MiningField", name=name, invalidValueTreatment=_IF_INVALID[is_text])
            for name, is_text in self.inputs.items()
        )
        target = element("MiningField", name=self.schema.target.name, usageType="target")
        schema = element("MiningSchema", *inputs, target)
        return element(tag, schema, *content, functionName=self.function, **attributes)

    def _tree(self, model: TreeModel) -> Element:
        """Exact for every row that is not shared out."""
        classes, nodes = self.schema.classes, []
        predicates = [compound("and", self.guard)]
        for node in map(model.node, range(len(model.tree))):
            said = model.predictions[node.id]
            made = element(
                "Node",
                predicates[node.id],
                id=node.id,
                score=classes[said] if classes else repr(float(said)),
                recordCount=formatting.exact(node.weight),
            )
            present = np.flatnonzero(node.stats) if classes else ()
            can_end = node.split is None or routing.can_stop(node.split)
            for k in present if can_end or len(present) <= _FEW_CLASSES else ():
                count = formatting.exact(node.stats[k])
                made.append(element("ScoreDistribution", value=classes[k], recordCount=count))
            nodes.append(made)
            if node.id:
                nodes[model.tree.parent[node.id]].append(made)
            if node.split:
                predicates += self.fields.branch_predicates(node.split)
        strategies = {"missingValueStrategy": "none", "noTrueChildStrategy": "returnLastPrediction"}
        return self._part("TreeModel", nodes[0], splitCharacteristic="multiSplit", **strategies)

    def _by_completeness(self, if_complete: Element, otherwise: Element) -> Element:
        known = [simple(name, "isNotMissing") for name in self.fields.names.values()]
        return self._first_of(
            ("no value missing", known, if_complete), ("shared among branches", [], otherwise)
        )

    def _first_of(self, *choices: tuple[str, list[Element], Element]) -> Element:
        """The first model whose tests hold. None is chosen for a row with a cell in doubt."""
        segments = (
            element("Segment", compound("and", [*self.guard, *tests]), model, id=name)
            for name, tests, model in choices
        )
        choice = element("Segmentation", *segments, multipleModelMethod="selectFirst")
        return self._part("MiningModel", choice)

    def _first_rule(self, model: RuleSet) -> Element:
        classes = self.schema.classes
        rules = (
            element(
                "SimpleRule",
                compound("and", map(self.fields.predicate, rule.conditions)),
                id=number,
                score=classes[rule.label],
                confidence=rule.confidence,
            )
            for number, rule in enumerate(model.rules, 1)
        )
        method = element("RuleSelectionMethod", criterion="firstHit")
        default = {"defaultScore": classes[model.default.label]}
        rule_set = element(
            "RuleSet", method, *rules, **default, defaultConfidence=model.default.confidence
        )
        return self._part("RuleSetModel", rule_set)

    def _votes(self, model: RuleSet) -> Element:
        votes: list[list[Term]] = [[] for _ in self.schema.classes]
        trusts = []
        for rule, trust in zip(model.rules, model.trusts, strict=False):
            met = [self.fields.indicator(condition) for condition in rule.conditions]
            votes[rule.label].append(apply("product", float(rule.vote), 1.0, *met))
            trusts.append(apply("product", float(trust), 1.0, *met))
        own = votes[model.default.label]
        has_votes = apply("greaterThan", total(own), 0.0)
        own.append(apply("if", has_votes, 0.5, 0.0) if model.cut_off else 0.5)  # it wins ties
        merits = [self._sum(f"votes {k}", total(terms)) for k, terms in enumerate(votes)]
        if model.cut_off:
            chances = self._chances(model, merits, trusts)
            merits = _cut(chances, chances, model.cut_off)
        return self._classifier(self._winners("vote", merits), None)

    def _chances(
        self, model: RuleSet, votes: list[Element], trusts: list[Element]
    ) -> list[Element]:
        """As in `RuleSet.predict_proba`."""
        trust = self._sum("trust", apply("max", 0.0, 0.0, *trusts))
        cast = self._sum("votes", apply("max", total(votes), 1.0))
        even, chances = apply("/", apply("-", 1.0, trust), float(len(votes))), []
        for k, own in enumerate(votes):
            voted = apply("+", apply("/", apply("*", trust, own), cast), even)
            chance = apply("if", apply("equal", trust, 0.0), float(model.answers[-1, k]), voted)
            chances.append(self._sum(f"chance {k}", chance))
        return chances

    def _blended(self, model: TreeModel) -> Element:
        ends = self._ends("tree", model)
        if self.schema.is_regression:
            (mean,) = self._blend("mean", ends, model.answers)
            return self._regression([element("RegressionTable", _predictor(mean, 1), intercept=0)])
        probabilities, winners = self._choice("tree", model, ends)
        return self._classifier(winners, probabilities if _gives_likeliest(model) else None)

    def _boosted(self, model: Ensemble) -> Element:
        votes: list[list[Term]] = [[] for _ in self.schema.classes]
        for number, member in enumerate(model.members, 1):
            name = f"tree {number}"
            ends = self._ends(name, member)
            confidences = self._blend(f"{name} confidence", ends, model.confidences(member))
            for k, wins in enumerate(self._choice(name, member, ends)[1]):
                votes[k].append(apply("*", wins, confidences[k]))
        totals = [self._sum(f"votes {k}", total(terms)) for k, terms in enumerate(votes)]
        cast = self._sum("votes", total(totals))
        shares = [self._sum(f"share {k}", apply("/", own, cast)) for k, own in enumerate(totals)]
        winners = self._winners("vote", _cut(shares, shares, model.cut_off))
        return self._classifier(winners, None if model.cut_off else shares)

    def _sum(self, name: str, term: Term) -> Element:
        """Work the term out once, in a field of its own."""
        name = self.fields.fresh(name)
        self.sums.append(derived(name, term))
        return ref(name)

    def _ends(self, tree: str, model: TreeModel) -> dict[int, Element]:
        """For each node where a row can end, the share of the row that ends there."""
        reached, ends = [self._sum(f"{tree} at 0", 1.0)], {}
        for node in map(model.node, range(len(model.tree))):
            here, split = reached[node.id], node.split
            if split is None:
                ends[node.id] = here
                continue
            parts = self._branch_shares(f"{tree} at {node.id}", split)
            for child, part in zip(node.children, parts, strict=True):
                reached.append(self._sum(f"{tree} at {child.id}", apply("*", here, part)))
            if routing.can_stop(split):
                rest = apply("max", apply("-", here, total(reached[-len(parts) :])), 0.0)
                ends[node.id] = self._sum(f"{tree} stops at {node.id}", rest)
        return ends

    def _branch_shares(self, name: str, split: Split) -> list[Term]:
        question, indicator = split.question, self.fields.indicator
        if not split.surrogates:
            shares = split.shares if question.missing_branch < 0 else [None] * len(split.shares)
            return list(map(indicator, question.conditions(), shares))
        parts: list[list[Term]] = [[] for _ in split.shares]
        still_open: Term = 1.0
        for asked in (question, *split.surrogates):
            met = {k: self._sum(f"{name} answer", indicator(c)) for c, k in routing.ways(asked)}
            for k, holds in met.items():
                parts[k].append(apply("*", still_open, holds))
            unanswered = apply("-", 1.0, total(met.values()))
            still_open = self._sum(f"{name} open", apply("*", still_open, unanswered))
        absent = indicator(routing.is_missing(question))
        return [
            total([*own, apply("product", still_open, absent, share)])
            for own, share in zip(parts, split.shares, strict=True)
        ]

    def _blend(self, name: str, ends: dict[int, Element], amounts: Floats) -> list[Element]:
        return [
            self._sum(
                f"{name} {k}", total(apply("*", e, own[n]) for n, e in ends.items() if own[n])
            )
            for k, own in enumerate(amounts.T)
        ]

    def _choice(
        self, tree: str, model: TreeModel, ends: dict[int, Element]
    ) -> tuple[list[Element], list[Element]]:
        merits = probabilities = self._blend(f"{tree} probability", ends, model.answers)
        if model.costs is not None:
            merits = self._blend(
                f"{tree} merit", dict(enumerate(probabilities)), np.negative(model.costs)
            )
        return probabilities, self._winners(tree, _cut(merits, probabilities, model.cut_off))

    def _winners(self, name: str, merits: Sequence[Element]) -> list[Element]:
        """1 for the first class within a tie of the best, and 0 for the others."""
        least = self._sum(f"{name} enough", apply("-", apply("max", *merits, merits[0]), TIE))
        places = (
            apply("if", apply("greaterOrEqual", merit, least), float(k), float(len(merits)))
            for k, merit in enumerate(merits)
        )
        first = self._sum(f"{name} class", apply("min", *places, float(len(merits))))
        return [
            self._sum(f"{name} wins {k}", apply("if", apply("equal", first, float(k)), 1.0, 0.0))
            for k in range(len(merits))
        ]

    def _classifier(self, winners: list[Element], probabilities: list[Element] | None) -> Element:
        """The winner gets a hair more than its probability, so no tie is left to the scorer."""
        tables = []
        for k, label in enumerate(self.schema.classes):
            terms = [_predictor(winners[k], 2 * TIE if probabilities else 1)]
            terms += [_predictor(probabilities[k], 1)] if probabilities else []
            tables.append(element("RegressionTable", *terms, intercept=0, targetCategory=label))
        return self._regression(tables, normalizationMethod="simplemax")

    def _regression(self, tables: list[Element], **attributes: object) -> Element:
        sums = element("LocalTransformations", *self.sums)
        return self._part("RegressionModel", sums, *tables, **attributes)


def _gives_likeliest(model: TreeModel) -> bool:
    return model.costs is None and model.cut_off is None


def _cut(merits: list[Element], chances: list[Element], cut_off: CutOff | None) -> list[Element]:
    """With the cut-off's class above all the others if it is likely enough, and else below."""
    if cut_off is None:
        return merits
    passes = apply("greaterOrEqual", chances[cut_off.position], cut_off.least)
    settled = apply("if", passes, _BEYOND_ANY_MERIT, -_BEYOND_ANY_MERIT)
    return [settled if k == cut_off.position else merit for k, merit in enumerate(merits)]


def _predictor(field: Element, coefficient: float) -> Element:
    return element("NumericPredictor", name=field.get("field"), coefficient=coefficient)


def _type(is_text: bool) -> dict[str, str]:
    if is_text:
        return {"optype": "categorical", "dataType": "string"}
    return {"optype": "continuous", "dataType": "double"}
