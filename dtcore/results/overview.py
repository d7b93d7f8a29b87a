"""The findings in a few plain sentences. Every figure in them comes from a `Findings`."""

from dtcore import formatting
from dtcore.data.schema import Kind
from dtcore.data.units import Units
from dtcore.formatting import quoted, share
from dtcore.model.split import Condition
from dtcore.model.wording import PROSE
from dtcore.results.findings import Findings
from dtcore.results.headline import TOP, beats_chance, class_to_rank, interval_text
from dtcore.results.measure import Measure, NumberFigures

_MOST_DRIVERS = _MOST_VALUES = 3


def overview(found: Findings) -> list[str]:
    """How good the model is, what drives the outcome, and the best and worst segment that held."""
    texts = quality_sentence(found), drivers_sentence(found), *segment_sentences(found)
    return [text for text in texts if text]


def segment_sentences(found: Findings) -> list[str]:
    extremes = [_segment(found, side) for side in (1, -1)]
    if not any(extremes) and len(found.segments) > 1 and found.test is not None:
        extremes = ["No segment differs from the whole by more than chance on the test rows."]
        if found.segments.are_too_small:
            extremes = ["There are too few test rows to judge the segments."]
    return [text for text in extremes if text]


def contact_sentences(found: Findings, top: float) -> list[str]:
    """Who a cut-off at the `top` share catches and misses, and what that earns."""
    contact, real, focus = found.contact(top), found.real_top(top), found.focus
    if contact is None or real is None or found.table is None:
        return []
    sentences = []
    if share(real) != share(top):
        is_tree = found.model.is_one_tree
        tied = "Leaves are taken whole" if is_tree else "Tied rows go together"
        sentences.append(
            f"{tied}, so the top {share(top)} comes to {share(real)} of the training rows."
        )
    sentences.append(
        f"Of {Units(found.table).text(found.kind)} you would contact {contact.contacted:,.0f} "
        f"({share(contact.share_contacted)}). That catches {contact.caught:,.0f} of the "
        f"{contact.caught + contact.missed:,.0f} with {_outcome(found)} "
        f"({share(contact.share_caught)}), and misses {contact.missed:,.0f}."
    )
    if (focus.gain or focus.cost) and found.gains:
        everyone = found.gains.profits(focus.gain, focus.cost)[-1]
        sentences.append(
            f"On those rows that makes {_earning(contact.profit(focus.gain, focus.cost))}, where "
            f"contacting everyone makes {_earning(everyone)}."
        )
    return sentences


def _earning(profit: float) -> str:
    return f"a {'loss' if round(profit, 2) < 0 else 'profit'} of {formatting.count(abs(profit))}"


def _outcome(found: Findings) -> str:
    return f"{found.model.schema.target.title} = {found.label}"


def _noun(found: Findings) -> str:
    return "tree" if found.model.is_one_tree else "model"


def quality_sentence(found: Findings) -> str:
    if found.fit is None or found.table is None:
        return f"As it was saved: {found.saved[0]}." if found.saved else ""
    rows = Units(found.table).text(found.kind)
    if found.test is None:
        return f"On its own {rows} the {_noun(found)} {_score(found)}. That is optimistic."
    return f"On {rows} that it never saw, the {_noun(found)} {_score(found)}."


def _score(found: Findings) -> str:
    assert found.fit is not None
    assert found.table is not None
    train, table, model = found.fit.table, found.table, found.model
    measure = Measure.of(train, found.fit.options.costs)
    always = measure.baseline_text(train)
    ends = "" if found.test is None else interval_text(found.fit, table, found.predicted)
    within = ends and f" (95% interval {ends})"
    if model.schema.is_regression:
        own, guessed = (
            measure.text(NumberFigures.of(table, answers).mae)
            for answers in (found.predicted, measure.guesses(train, len(table)))
        )
        return f"is off by {own} on average, against {guessed} for {always}"
    if found.gains and class_to_rank(found.fit, found.focus) is not None:
        return _ranking(found)
    score, baseline = measure.score(table, found.predicted), measure.baseline(train, table)
    if measure.is_accuracy:
        return (
            f"is right {share(score)} of the time{within}, against {share(baseline)} for {always}"
        )
    return (
        f"makes errors that cost {measure.text(score)} a row{within}, against "
        f"{measure.text(baseline)} for {always}"
    )


def _ranking(found: Findings) -> str:
    gains, cut_off = found.gains, found.model.cut_off
    assert gains is not None
    if len(gains.chances) == 1:
        return f"gives them all the same probability of {_outcome(found)}, so it cannot rank them"
    top, held, part = TOP, gains.held_by(TOP), f"the {share(TOP)} with the highest probability"
    if cut_off and (contact := gains.contact(cut_off)).contacted:
        top, held = contact.share_contacted, contact.share_caught
        part = f"the {share(top)} above the cut-off"
    text = (
        f"ranks them so that {part} include {share(held)} of all those with {_outcome(found)}, "
        f"{held / top:.1f} times as many as a random pick"
    )
    if found.test is not None and not beats_chance(found.model, found.test, gains.position):
        return f"{text}; as a whole, its ranking is not clearly better than chance"
    return text


def drivers_sentence(found: Findings) -> str:
    names, shares = found.importance
    target, noun = found.model.schema.target.title, _noun(found)
    if not names:
        return f"The {noun} uses no column to predict {target}."
    if len(names) == 1:
        return f"It predicts {target} from one column alone, {names[0]}."
    rest = " and ".join(
        f"{name} ({share(part)})"
        for name, part in zip(names[1:_MOST_DRIVERS], shares[1:], strict=False)
    )
    return (
        f"The strongest predictor of {target} is {names[0]} ({share(shares[0])} of what the {noun} "
        f"explains), followed by {rest}."
    )


def _segment(found: Findings, side: int) -> str:
    segments = found.segments
    if (position := segments.extreme(side)) is None:
        return ""
    figures, kind = segments.in_test or segments.in_training, found.kind
    value, overall = figures.value[position], figures.overall[0]
    rows = formatting.plural(max(round(figures.covered[position]), 1), f"{kind} row")
    if found.position is None:
        figure = f"a mean of {formatting.rounded(value)} in its {rows}"
        whole = formatting.rounded(overall)
    else:
        figure, whole = f"{share(value)} {quoted(found.label)} in its {rows}", share(overall)
    who = PROSE.premise(_briefly(term, found) for term in segments.book.terms(position))
    held = "" if found.test is None else " that held up"
    return (
        f"The {'highest' if side > 0 else 'lowest'} segment{held} is no. "
        f"{segments.numbers[position]}: {figure}, against {whole} overall ({who})."
    )


def _briefly(term: Condition | str, found: Findings) -> Condition | str:
    if isinstance(term, str):
        return term
    if len(term.levels or ()) > _MOST_VALUES + 1 and term.column.kind is Kind.NOMINAL:
        return f"{term.column.title} is {found.rounding.condition(term).label(_MOST_VALUES)}"
    return found.rounding.condition(term)
