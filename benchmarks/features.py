"""Every feature through each interface: python -m benchmarks.features [--tables …] [--in …]

Each figure is a multiple of what a user would do without us, in the same run: `pandas.read_csv`
and one scikit-learn tree. For the command line that is a script of its own.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from timeit import timeit

from playwright.sync_api import sync_playwright

import dtcore
from benchmarks import workloads
from benchmarks.engine import row, table
from dtcore.compare.search import find_good_tree
from dtcore.data.question import Choices
from dtcore.data.read import GUESS_ALL, TableFile
from dtcore.export.formats import FORMATS
from dtcore.learn.options import options_for
from dtcore.predict.batch import read_to_score, score_file
from dtcore.predict.checking import check, verdict
from dtcore.report.documents import DOCUMENTS
from dtcore.report.full import to_report
from dtcore.report.summary import Summary
from dtcore.study.assessing import assessed
from dtcore.study.comparing import compared
from dtcore.study.work import pose, solve
from tests.browser import driver

Steps = Iterator[tuple[str, Callable[[], object]]]
# Rows, columns and classes.
TABLES = {
    "small": (500, 10, 2),
    "long": (100_000, 20, 2),
    "wide": (2_000, 500, 2),
    "classes": (10_000, 20, 50),
}
ALGORITHMS = {
    "id3": "ID3",
    "c4.5": "C4.5",
    "c5.0": "C5.0",
    "cart": "CART",
    "chaid": "CHAID",
    "auto": "Automatic",
}
WITHOUT_US = """
import pandas, sklearn.tree
X = pandas.read_csv({!r})
y = X.pop("target")
sklearn.tree.DecisionTreeClassifier().fit(pandas.get_dummies(X), y)
"""


def in_python(path: Path) -> Steps:
    yield "Yardstick", partial(exec, WITHOUT_US.format(str(path)), {})
    yield "Read", partial(dtcore.read_table, path)
    source = TableFile.at(path)
    reading = source.read(GUESS_ALL)
    problem = pose(source, GUESS_ALL, reading, Choices())
    yield "Describe", lambda: pose(source, GUESS_ALL, source.read(GUESS_ALL), Choices())
    for name, title in ALGORITHMS.items():
        yield f"Fit {title}", partial(solve, problem, options_for(name))
    yield "Rule set", partial(solve, problem, options_for("c4.5", rules=True))
    yield "Compare", partial(compared, problem, [options_for("id3"), options_for("c4.5")])
    yield "Search", partial(find_good_tree, problem.dataset.train)
    work = solve(problem, options_for("auto"))
    project = work.project()
    yield "Assess", partial(assessed, work)
    to_score = project.model, reading.formats, source.data, source.name, GUESS_ALL
    yield "Predict", partial(score_file, *to_score)
    yield "Check", lambda: verdict(check(project, [read_to_score(*to_score)]))
    for name, form in FORMATS.items():
        yield f"Export {name}", partial(form.write, project)
    for name, document in DOCUMENTS.items():
        yield f"Export {name}", lambda own=document: own.write(Summary.of(project, work))
    yield "Report", partial(to_report, project, work)
    X, y = reading.frame.drop(columns="target"), reading.frame.target
    model = dtcore.C45Classifier().fit(X, y)
    yield "Explore", lambda: dtcore.explore(model, X, y).save(path.with_suffix(".html"))


def in_commands(path: Path) -> Steps:
    def python(*words: object) -> Callable[[], object]:
        line = [sys.executable, *map(str, words)]
        return partial(subprocess.run, line, check=True, capture_output=True)

    command, model = partial(python, "-m", "dtcore"), path.with_suffix(".json")
    yield "Yardstick", python("-c", WITHOUT_US.format(str(path)))
    yield "Describe", command("describe", path)
    for name, title in ALGORITHMS.items():
        yield f"Fit {title}", command("fit", path, "--algorithm", name, "--output", model)
    yield "Rule set", command("fit", path, "--rules")
    yield "Compare", command("compare", path)
    yield "Assess", command("assess", path, "--algorithm", "auto")
    yield "Predict", command("predict", model, path)
    yield "Check", command("check", model, path)
    export = partial(command, "export", model, "--output", path.with_suffix(".out"), "--format")
    for name in FORMATS:
        yield f"Export {name}", export(name)
    for name in DOCUMENTS:
        yield f"Export {name}", export(name, "--data", path)
    yield "Report", export("html", "--data", path)


def on_page(path: Path) -> Steps:
    """In a user's order, so a step profits from what the page has kept from earlier ones."""
    yield next(in_python(path))
    with driver.serve() as address, sync_playwright() as playwright:
        app = driver.App(driver.launch(playwright).new_context(), address).open()

        def download(label: str) -> None:
            with app.page.expect_download(timeout=driver.PATIENCE):
                app.press(label)

        def search() -> None:
            app.page.get_by_role("button", name="Find me a good tree").click()
            app.settle()

        def report() -> None:
            if app.page.get_by_text("Build the report").count():
                app.press("Build the report")
            download("Download report")

        yield "Read", partial(app.upload, path)
        yield "Describe", partial(app.go_to, "Data")
        app.go_to("Tree")
        for title in list(ALGORITHMS.values())[:-1]:
            yield f"Fit {title}", partial(app.choose, "Algorithm", title)
        app.choose("Algorithm", "C4.5")
        app.unfold("More settings")
        yield "Rule set", partial(app.press, "Simplify into rules")
        app.press("Simplify into rules")
        app.choose("Algorithm", "Automatic")
        yield "Explore", partial(app.press, "Rows")
        yield "Assess", partial(app.go_to, "Results")
        yield "Compare", partial(app.go_to, "Compare")
        app.press("Find me a good tree")
        yield "Search", search
        app.go_to("Predict")
        app.press("A file")
        yield "Predict", partial(app.upload, path, label="File to score")
        yield "Export text", partial(app.go_to, "Save & export")
        for name in list(FORMATS)[1:]:
            yield f"Export {name}", partial(app.choose, "Format", FORMATS[name].title)
        yield "Export methods", partial(app.choose, "Format", "Methods paragraph")
        yield "Export summary", partial(download, "Download summary")
        yield "Export xlsx", partial(download, "Download workbook")
        yield "Report", report


INTERFACES = {"python": in_python, "commands": in_commands, "page": on_page}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--in", nargs="+", choices=INTERFACES, default=INTERFACES, dest="ways")
    args = parser.parse_args()
    driver.PATIENCE = 600_000
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder) / f"{name}.csv" for name in TABLES}
        for name, path in paths.items():
            workloads.varied(*TABLES[name], seed=7).to_csv(path, index=False)
        for _, step in in_python(paths["small"]):
            step()  # so that no figure in Python includes an import
        for way in args.ways:
            steps = (INTERFACES[way](paths[name]) for name in args.tables)
            seconds = [{name: timeit(step, number=1) for name, step in own} for own in steps]
            table(way.capitalize(), *args.tables)
            for name in seconds[0]:
                row(name, *(f"{s[name]:.2f} s, {s[name] / s['Yardstick']:.1f}" for s in seconds))


if __name__ == "__main__":
    main()
