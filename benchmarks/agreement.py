"""Agreement with Weka, C5.0 and rpart on the reference data: python -m benchmarks.agreement"""

import numpy as np

import dtcore
from benchmarks.engine import row, table
from tests import reference

RPART = {"min_samples_leaf": 7, "min_samples_split": 20, "cp": 0.01, "max_depth": 30}


def identical_trees() -> None:
    table("Peer", "Identical trees", "The others", "Same training predictions")
    for peer, model in {
        "id3": dtcore.ID3Classifier(),
        "j48": dtcore.C45Classifier(),
        "j48-unpruned": dtcore.C45Classifier(prune=False),
        "c50": dtcore.C50Classifier(),
        "rpart": dtcore.CARTClassifier(**RPART),
    }.items():
        files = sorted(reference.path("expected").glob(f"*.{peer}.json"))
        names = [file.name.removesuffix(f".{peer}.json") for file in files]
        others, agreeing = [], []
        for name in names:
            (X, y), theirs = reference.dataset(name), reference.expected(name, peer)
            regression = name in reference.REGRESSION
            ours = (dtcore.CARTRegressor(**RPART) if regression else model).fit(X, y)
            if reference.differences(ours.model_.node(), theirs["tree"], tolerance=1e-3):
                others.append(name)
            same = np.isclose if regression else np.equal
            agreeing += list(same(ours.predict(X), np.array(theirs["predictions"])))
        identical = f"{len(names) - len(others)} of {len(names)}"
        row(peer, identical, ", ".join(others), f"{np.mean(agreeing):.2%}")


def accuracy() -> None:
    table("Ours", "Accuracy", "Leaves", "Peer", "Accuracy", "Leaves")
    for model, peer in (
        (dtcore.ID3Classifier(), None),
        (dtcore.C45Classifier(), "j48"),
        (dtcore.C50Classifier(), "c50"),
        (dtcore.C50Classifier(trials=10), "c50-boost10"),
        (dtcore.CARTClassifier(), "rpart"),
        (dtcore.CHAIDClassifier(), None),
    ):
        right, leaves = np.mean([reference.cross_validate(model, n) for n in reference.LARGE], 0)
        theirs = ["", "", ""]
        if peer:
            results = reference.peer_results(peer).loc[reference.LARGE]
            theirs = [peer, f"{results.value.mean():.3f}", f"{results.mean_leaves.mean():.1f}"]
        row(model, f"{right:.3f}", f"{leaves:.1f}", *theirs)


if __name__ == "__main__":
    identical_trees()
    accuracy()
