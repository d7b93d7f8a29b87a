"""Verdicts and reasons in plain words."""

from dtcore.engine.candidates import Standing
from dtcore.engine.method import Stop
from dtcore.explain.competition import Candidate, Competition
from dtcore.explain.history import fate_sentence
from dtcore.explain.sections import brief_score, score
from dtcore.formatting import count, plural
from dtcore.kernels.criteria import TINY
from dtcore.model.tree import Author


def reason(why: Competition, candidate: Candidate) -> str:
    """Why a column won or lost, to follow its name."""
    winner, name = why.winner, why.score_name
    best = winner.name if winner else ""
    match candidate.verdict:
        case Standing.WINNER if (
            not getattr(why.fit.options, "stop_at_zero_gain", True) and candidate.score < TINY
        ):
            return "gains nothing, like every column here. It is the first, and may help below"
        case Standing.WINNER:
            extreme = "lowest" if why.is_test else "highest"
            outdone = any(other.score > candidate.score for other in _barred(why))
            among = " of the columns that qualify" if outdone else ""
            return f"has the {extreme} {name}{among}, {candidate.shown}"
        case Standing.LOWER:
            return f"has a {'higher' if why.is_test else 'lower'} {name} than {best}"
        case Standing.TIE:
            return f"ties with {best}, {why.fit.learner.tie_break}"
        case Standing.BELOW_AVERAGE:
            bar = why.fit.learner.bar_name
            return f"gains only {score(candidate.gain)}, below {bar} {score(why.bar or 0)}"
        case Standing.MORE_BRANCHES:
            return f"is within 0.1% of {best}, which has fewer branches or more gain"
        case Standing.NO_GAIN:
            return "gains nothing"
        case Standing.NOT_SIGNIFICANT:
            limit = why.fit.learner.highest_p
            return f"has p = {candidate.shown}, above the {limit:g} set as “Significance to split”"
        case Standing.PENALISED:
            penalty = why.column(candidate.feature).figure("penalty")
            return (
                f"gains {score(candidate.gain + penalty)} at its best cut, which the penalty for "
                f"trying many cuts, {score(penalty)}, outweighs"
            )
        case Standing.MANY_VALUES:
            return "has too many different values for so few rows"
        case Standing.TOO_MANY_BRANCHES:
            return "needs more branches than this boosting trial allows"
        case Standing.TOO_SMALL:
            return f"would leave a branch too small: {_minimum(why, candidate)}"
        case Standing.ONE_VALUE:
            return "has no two different values here"
    return "was dropped by winnowing"


def summary(why: Competition) -> str:
    node = why.node
    if node.split is None:
        return fate_sentence(node, why.fit) or _why_stopped(why)
    if why.is_chosen:
        return why_split(why)
    if node.author is Author.USER:
        own = f"The algorithm's own choice is {why.winner.name}." if why.winner else ""
        if why.winner and why.winner.feature == why.feature:
            own = f"The algorithm would split on {why.winner.name} too."
        return f"You chose this split. {own}".strip()
    name = node.split.question.column.title
    stored = next((c for c in why.candidates if c.feature == why.feature), None)
    standing = f" On the rows here, {name} {reason(why, stored)}." if stored else ""
    return f"This split on {name} was chosen on other rows.{standing}"


def _barred(why: Competition) -> list[Candidate]:
    return [c for c in why.candidates if c.verdict > Standing.TIE]


def why_split(why: Competition) -> str:
    winner, *others = why.candidates
    sentence = f"{winner.name} {reason(why, winner)}."
    if others and (others[0].verdict is Standing.TIE or others[0].score >= winner.score):
        scores = "" if others[0].verdict is Standing.TIE else f" scores {others[0].shown} but"
        return f"{sentence} {others[0].name}{scores} {reason(why, others[0])}."
    if others and others[0].verdict is Standing.LOWER:
        return f"{sentence} Next is {others[0].name}, with {others[0].shown}."
    return sentence


def _why_stopped(why: Competition) -> str:
    options, node, limits = why.fit.options, why.node, why.method.limits
    match why.stop:
        case Stop.PURE:
            nearly = "At least 99.9% of the rows" if why.cases.risks[0] > 1e-6 else "All rows"
            same = "have the same value" if options.regression else f"are {node.label}"
            return f"{nearly} here {same}, so there is nothing to split."
        case Stop.DEPTH:
            return f"Growth stopped because “Maximum depth” is {options.max_depth}."
        case Stop.TOO_FEW_ROWS:
            is_weighted = why.cases.sampling is not None
            rows = plural(why.cases.node_sizes[0] if is_weighted else node.weight, "row")
            needed = limits.min_size / why.fit.learner.lightest
            if why.fit.learner.smallest_split >= needed - 1e-9:
                return f"Only {rows} here, and “Minimum rows to split” is {count(needed)}."
            since = why.fit.learner.minimum_text
            return f"Only {rows} here: too few for two branches, since {since}."
        case Stop.LOW_RISK:
            return (
                "Even a perfect split could not remove the error of "
                f"{brief_score(limits.min_risk)} that “Complexity (cp)” asks of each split."
            )
        case Stop.SIZE_ALLOWANCE:
            return (
                "Boosting keeps later trees near the first one's size, which allows no split here."
            )
    closest = next((c for c in why.candidates if c.verdict < Standing.ONE_VALUE), None)
    if closest is None:
        return "The rows here are alike in every column, so no question can separate them."
    if why.winner:
        return f"Not split yet. {closest.name} {reason(why, closest)}."
    return f"No column qualifies. The closest, {closest.name}, {reason(why, closest)}."


def _minimum(why: Competition, candidate: Candidate) -> str:
    if why.method.cuts.minimum_share and candidate.feature in why.method.cuts.columns:
        side = why.column(candidate.feature).smallest_side
        if side > why.method.cuts.minimum:
            return f"with this many rows each side of a cut needs {count(side)}"
    return why.fit.learner.minimum_text
