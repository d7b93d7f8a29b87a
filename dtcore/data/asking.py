"""The one way from a table and a user's choices to the question, its rows and its notices."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from dtcore.data.framing import Aim, frame_question, unusable
from dtcore.data.holdout import Dataset
from dtcore.data.notices import Notice, notices_of
from dtcore.data.question import Choices, Question
from dtcore.data.read import Reading
from dtcore.data.sentence import sentence

GUESS_ALL = Choices()


@dataclass(frozen=True, eq=False)
class Asked:
    """`other_targets` are the next best guesses, which are worth offering if `is_unsure`.

    `left_out` and `giveaways` are as in a Framing.
    """

    question: Question
    dataset: Dataset
    sentence: str
    other_targets: tuple[str, ...]
    is_unsure: bool
    left_out: Mapping[str, str]
    giveaways: tuple[str, ...]
    notices: tuple[Notice, ...]

    def on(self, counted: Dataset) -> "Asked":
        """With a source's test rows counted, or with notes on why they are not."""
        added = (Notice(note, True) for note in counted.notes[len(self.dataset.notes) :])
        said = sentence(self.question, counted)
        return replace(self, dataset=counted, sentence=said, notices=(*added, *self.notices))


def ask(
    reading: Reading,
    choices: Choices = GUESS_ALL,
    test: Reading | None = None,
    aim: Aim | None = None,
) -> Asked:
    """`test` is the second file, if the choices test on one. `aim` is as in `frame_question`."""
    framing = frame_question(reading, choices, test, aim)
    question, division = framing.question, framing.division
    if not question.predictors:
        message = f"There is no usable column to predict {question.target} from."
        raise unusable(message, reading, framing.left_out)
    dataset = division.dataset(question.predictors, reading.formats, question.derived)
    unlearned = (Notice(note, True) for note in dataset.notes[len(division.notes) :])
    return Asked(
        question,
        dataset,
        sentence(question, dataset),
        framing.aim.other_targets,
        framing.aim.is_unsure,
        framing.left_out,
        framing.giveaways,
        (*unlearned, *notices_of(reading, choices, framing)),
    )
