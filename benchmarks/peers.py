"""Weka's J48, R's rpart, LightGBM and YDF, where they are installed. Each times its fit alone."""

import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

WEKA = Path("/usr/share/java/weka.jar")
HAS_WEKA = WEKA.exists() and bool(shutil.which("java"))
HAS_R = bool(shutil.which("Rscript"))
HAS_LIGHTGBM, HAS_YDF = (find_spec(name) is not None for name in ("lightgbm", "ydf"))
_RPART = """
library(rpart)
paths <- commandArgs(TRUE)
train <- read.csv(paths[1], stringsAsFactors = TRUE, na.strings = "")
test <- read.csv(paths[2], stringsAsFactors = TRUE, na.strings = "")
control <- rpart.control(minsplit = 2, minbucket = 1, cp = 0, xval = 0, maxcompete = 0)
seconds <- system.time(model <- rpart(target ~ ., train, control = control))[["elapsed"]]
right <- mean(predict(model, test, type = "class") == test$target)
cat(seconds, sum(model$frame$var == "<leaf>"), right)
"""


@dataclass(frozen=True)
class Timing:
    """`score` is held-out accuracy, or R² for a number."""

    seconds: float
    leaves: int
    score: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.leaves:,} leaves, {self.score:.3f}"


def j48(train: pd.DataFrame, test: pd.DataFrame) -> Timing:
    """Its count of leaves includes the empty ones."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / name for name in ("train.arff", "test.arff")]
        for frame, path in zip((train, test), paths, strict=True):
            path.write_text(_arff(frame))
        learner = ["-cp", WEKA, "weka.classifiers.trees.J48"]
        report = _output("java", "-Xmx8g", *learner, "-t", paths[0], "-T", paths[1])

    def figure(pattern: str) -> float:
        return float(re.findall(pattern, report)[-1])

    return Timing(
        figure(r"build model: ([\d.]+)"),
        int(figure(r"Number of Leaves\s*:\s*(\d+)")),
        figure(r"Correctly Classified Instances\s+(\d+)") / len(test),
    )


def rpart(train: pd.DataFrame, test: pd.DataFrame) -> Timing:
    """As large a tree as it will grow, which is 30 levels deep at most."""
    with tempfile.TemporaryDirectory() as folder:
        script, *paths = (Path(folder) / name for name in ("fit.R", "train.csv", "test.csv"))
        script.write_text(_RPART)
        for frame, path in zip((train, test), paths, strict=True):
            frame.to_csv(path, index=False)
        seconds, leaves, right = _output("Rscript", script, *paths).split()
    return Timing(float(seconds), int(leaves), float(right))


def lightgbm_tree(train: pd.DataFrame, test: pd.DataFrame) -> Timing:
    """One tree of depth 8 on one thread, with its usual 255 bins for a column."""
    import lightgbm

    size = {"n_estimators": 1, "max_depth": 8, "num_leaves": 256, "min_child_samples": 1}
    model = lightgbm.LGBMClassifier(learning_rate=1, n_jobs=1, verbose=-1, **size)
    X, start = train.iloc[:, :-1], time.perf_counter()
    model.fit(X, train.target)
    seconds, (tree,) = time.perf_counter() - start, model.booster_.dump_model()["tree_info"]
    return Timing(seconds, tree["num_leaves"], model.score(test.iloc[:, :-1], test.target))


def ydf_tree(train: pd.DataFrame, test: pd.DataFrame) -> Timing:
    """One unpruned tree of depth 8, which YDF counts as 9, on one thread."""
    import ydf

    size = {"max_depth": 9, "min_examples": 1, "validation_ratio": 0.0}
    learner = ydf.CartLearner(label="target", num_threads=1, **size)
    train, test = (frame.astype({"target": str}) for frame in (train, test))
    start = time.perf_counter()
    model = learner.train(train, verbose=0)
    seconds = time.perf_counter() - start
    return Timing(seconds, (model.num_nodes() + 1) // 2, model.evaluate(test).accuracy)


def _arff(frame: pd.DataFrame) -> str:
    kinds = {
        name: "{" + ",".join(column.cat.categories) + "}" if column.dtype == "category" else "real"
        for name, column in frame.items()
    }
    head = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds.items())
    return f"@relation data\n{head}@data\n{frame.to_csv(header=False, index=False, na_rep='?')}"


def _output(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True)
    return done.stdout
