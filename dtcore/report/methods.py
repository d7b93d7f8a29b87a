"""A paragraph for a paper's methods, made from the settings and the figures."""

from collections.abc import Iterator
from dataclasses import replace

from dtcore import __version__, formatting
from dtcore.compare.contenders import name_of, size_text
from dtcore.compare.references import TITLES
from dtcore.data.preparing import filters_text
from dtcore.data.sentence import with_meaning
from dtcore.formatting import listed, plural
from dtcore.learn.options import Options, options_for
from dtcore.learn.options.base import CRITERIA
from dtcore.report.summary import Summary
from dtcore.results.headline import Result
from dtcore.saving.project import Project

_SCIKIT_LEARN = (
    "Pedregosa et al., 2011",
    "Pedregosa, F., et al. (2011). Scikit-learn: Machine learning in Python. Journal of Machine "
    "Learning Research, 12, 2825–2830.",
)
_SOURCES = {
    "id3": (
        "Quinlan, 1986",
        "Quinlan, J. R. (1986). Induction of decision trees. Machine Learning, 1, 81–106.",
    ),
    "c4.5": (
        "Quinlan, 1993",
        "Quinlan, J. R. (1993). C4.5: Programs for Machine Learning. Morgan Kaufmann.",
    ),
    "c5.0": (
        "Kuhn and Johnson, 2013",
        "Kuhn, M., and Johnson, K. (2013). Applied Predictive Modeling. Springer.",
    ),
    "cart": (
        "Breiman et al., 1984",
        "Breiman, L., Friedman, J. H., Olshen, R. A., and Stone, C. J. (1984). Classification and "
        "Regression Trees. Wadsworth.",
    ),
    "chaid": (
        "Kass, 1980",
        "Kass, G. V. (1980). An exploratory technique for investigating large quantities of "
        "categorical data. Applied Statistics, 29, 119–127.",
    ),
    "scikit-learn": _SCIKIT_LEARN,
}


def to_methods(summary: Summary) -> str:
    project = summary.project
    sources = [_SOURCES[project.options.algorithm]]
    sources += [_SCIKIT_LEARN] if summary.assessment else []
    paragraph = " ".join([*_data(project), *_model(summary), *_results(summary)])
    return "\n\n".join([paragraph, *dict.fromkeys(entry for _, entry in sources)]) + "\n"


def _data(project: Project) -> Iterator[str]:
    question, holdout = project.question, project.holdout
    titles = {form.name: with_meaning(form) for form in project.formats}
    target, *names = (titles.get(name, name) for name in (project.target, *project.features))
    predictors = f"{plural(len(names), 'predictor')} ({listed(names, 20)})"
    filters = filters_text(project.formats)
    rows = plural(project.n_train + project.n_test, "case") + (filters and f" with {filters}")
    yield f"We predicted {target} from {predictors} in {rows}."
    if question.weight:
        yield f"Cases were weighted by {question.weight}."
    if not project.n_test:
        yield "All cases were used for training."
        return
    strata = "" if question.regression else ", stratified by class"
    how = {
        "random": f"drawn at random (seed {holdout.seed}{strata})",
        "latest": f"the latest by {question.time}",
        "last": "the last in the file",
    }.get(holdout.kind, "given separately")
    whole = f", with no {question.group} in both sets" if question.group else ""
    yield f"We trained on {project.n_train:,} and tested on {project.n_test:,}, {how}{whole}."


def _model(summary: Summary) -> Iterator[str]:
    project = summary.project
    options, model = project.options, project.model
    yield (
        f"We fitted {options.model_title} ({_SOURCES[options.algorithm][0]}) in Decision Tree "
        f"Explorer {__version__}, with the {CRITERIA[options.criterion]} criterion and "
        f"{_settings(options)}."
    )
    if options.can_grow and (fit := summary.found.fit):
        least = fit.learner.minimum / fit.learner.lightest
        yield f"A branch needed at least {plural(least, 'case')}."
    if getattr(options, "cp", 0) is None and getattr(options, "prune", False):
        yield "Its size was chosen by cross-validation within the training set."
    if options.costs == "balanced":
        yield "Errors were weighted so that every class counted alike."
    elif options.costs:
        costs = (
            f"{formatting.exact(c)} for predicting {b} when it was {a}" for a, b, c in options.costs
        )
        yield f"Errors cost {', '.join(costs)}, and otherwise 1."
    if project.edits:
        yield f"The tree was then edited by hand ({'; '.join(map(str, project.edits))})."
    if cut_off := model.cut_off:
        label = model.schema.class_titles[cut_off.position]
        yield f"It predicts {label} from a probability of {cut_off.chance:.3f}."
    yield f"The model has {size_text(options, model.n_leaves)}."


def _settings(options: Options) -> str:
    if options.is_automatic:
        return f"at most {options.max_leaves} leaves, sending missing values to the best branch"
    usual = options_for(options.algorithm, options.regression)
    changes = name_of(replace(options, criterion=usual.criterion)).partition(" (")[2][:-1]
    return f"{changes}, and otherwise the default settings" if changes else "the default settings"


def _results(summary: Summary) -> Iterator[str]:
    project, own = summary.project, summary.assessment
    scores = [one for one in project.results[:-2] if one.baseline != "not counted"]
    if project.n_test and scores:
        yield f"On the test set: {'; '.join(map(_figure, [*scores, *summary.found.diagnostics]))}."
    if own and own.result:
        yield f"By {own.method}: {_figure(own.result)}."
    if own:
        text = own.measure.text
        others = (f"{TITLES[n].lower()} {text(score.mean)}" for n, score in own.references.items())
        yield (
            f"For comparison, the cross-validated {own.measure.name} of scikit-learn's models "
            f"({_SCIKIT_LEARN[0]}) was: {', '.join(others)}."
        )


def _figure(result: Result) -> str:
    asides = filter(None, [result.interval and f"95% CI {result.interval}", result.baseline])
    return str(Result(result.value, result.name, "; ".join(asides)))
