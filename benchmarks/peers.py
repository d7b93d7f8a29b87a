"""Weka's J48 and R's rpart, where they are installed. Each reports its own time to fit."""

import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

WEKA = Path("/usr/share/java/weka.jar")
HAS_WEKA = WEKA.exists() and bool(shutil.which("java"))
HAS_R = bool(shutil.which("Rscript"))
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
