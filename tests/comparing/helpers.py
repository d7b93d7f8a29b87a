from dtcore.compare.contenders import contenders
from dtcore.compare.held_out import compare
from dtcore.data.holdout import Holdout, prepare
from dtcore.learn.options import options_for

ID3_AND_C45 = ("id3", "c4.5")


def split(frame, target=None, regression=False, last=0, seed=0):
    target = target or frame.columns[-1]
    holdout = Holdout("last", last=last) if last else Holdout(share=0.3, seed=seed)
    return prepare(frame, target, list(frame.columns.drop(target)), holdout, regression)


def field(*algorithms, regression=False, **settings):
    return contenders([options_for(name, regression, **settings) for name in algorithms])


def compared(data, algorithms=ID3_AND_C45, **settings):
    lineup = field(*algorithms, regression=data.train.schema.is_regression, **settings)
    return compare(data.train, data.test, lineup)
