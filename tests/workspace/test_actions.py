"""A visitor does anything in any order, and no action changes more than it names."""

from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from dtcore.edits import GrowLevel, Prune, address
from dtcore.errors import UserError
from dtcore.learn.options import options_for
from dtcore.model.text import to_text
from dtcore.samples import SAMPLES
from dtcore.saving.project import save
from dtcore.workspace import actions, choosing, editing, opening, retyping
from dtcore.workspace.state import PASTED, Settings, State
from dtcore.workspace.workspace import FileNeeded, Workspace


def table(seed):
    rng = np.random.default_rng(seed)
    x, colour = rng.integers(0, 50, 80), rng.choice(["red", "green", "blue"], 80)
    y = np.where((x > 20) ^ (colour == "red") ^ (rng.random(80) < 0.1), "yes", "no")
    return pd.DataFrame({f"x{seed}": x, "colour": colour, "y": y}).to_csv(index=False).encode()


UPLOADS = [("one.csv", table(1)), ("two.csv", table(2)), ("one.csv", table(3))]
PASTES = [table(4).decode(), table(5).decode()]
ALGORITHMS = st.sampled_from(["auto", "id3", "c4.5"])


def facets(workspace):
    """The state in parts, each named by what it is and whose it is."""
    state = workspace.state
    parts = {("table",): state.setup.file, ("contenders",): state.contenders}
    parts["algorithm",] = state.picked
    for name in ("auto", "id3", "c4.5", "cart"):
        parts["settings", name] = workspace.settings(name)
    for setup in state.setups:
        whole = {**vars(setup), **vars(setup.choices), "choices": None}
        parts |= {(name, setup.file): value for name, value in whole.items()}
    return parts | {("edits", history.key): history.timeline for history in state.histories}


def seen(workspace):
    work = workspace.work()
    return work.reading.name, work.question, work.edits, to_text(work.fit.model)


class Visitor(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.workspace = Workspace()
        self.saved = []

    @property
    def file(self):
        return self.workspace.state.setup.file

    @contextmanager
    def changing(self, *named):
        before = facets(self.workspace)
        yield
        after = facets(self.workspace)
        changed = {part for part in before if after.get(part, "gone") != before[part]}
        assert changed <= set(named)

    @initialize()
    def begin_with_a_file(self):
        opening.open_files(self.workspace, UPLOADS[:1])

    @rule(upload=st.sampled_from(UPLOADS))
    def upload(self, upload):
        with self.changing(("table",)):
            opening.open_files(self.workspace, [upload])
        assert self.workspace.data(self.file) == upload[1]

    @rule(text=st.sampled_from(PASTES))
    def paste(self, text):
        with self.changing(("table",)):
            opening.open_pasted(self.workspace, text)
        assert self.workspace.data(self.file) == text.encode()

    @precondition(lambda self: not self.file.sample)
    @rule(row=st.integers(0, 50), colour=st.sampled_from(["red", "green", None]))
    def change_a_cell_or_delete_its_row(self, row, colour):
        before, cells = self.workspace.work(), self.workspace.reading().cells.astype(str)
        cells.loc[row, "colour"] = colour or ""
        cells = cells if colour else cells.drop(row)
        retyping.change_cells(self.workspace, cells)
        after = self.workspace.work()
        assert after.reading.cells.to_numpy().tolist() == cells.to_numpy().tolist()
        assert (after.options, after.target) == (before.options, before.target)
        assert after.question.predictors == before.question.predictors
        assert after.edits == before.edits or after.misfit
        assert set(cells.index[after.dataset.test_rows]) == (
            set(before.dataset.test_rows) & set(cells.index)
        )

    @invariant()
    def no_typed_table_is_lost(self):
        for setup in self.workspace.state.setups:
            if setup.file.name == PASTED or "(changed)" in setup.file.name:
                assert self.workspace.holds(setup.file)

    @rule(sample=st.sampled_from(SAMPLES[1:5:3]))
    def take_a_sample(self, sample):
        with self.changing(("table",)):
            actions.choose_table(self.workspace, sample)
        assert self.workspace.reading().name == sample.file

    @rule()
    def look_at_a_sample_and_return(self):
        file, before = self.file, seen(self.workspace)
        with self.changing():
            actions.choose_table(self.workspace, SAMPLES[0])
            actions.choose_table(self.workspace, file)
        assert seen(self.workspace) == before

    @precondition(lambda self: not self.file.sample)
    @rule(name=st.sampled_from(["y", "colour"]))
    def choose_target(self, name):
        with self.changing(
            *((part, self.file) for part in ("target", "regression", "costs", "focus"))
        ):
            choosing.choose_target(self.workspace, name)
        assert self.workspace.work().target == name

    @rule(share=st.sampled_from([0.3, 0.35, 0.0]))
    def choose_share(self, share):
        with self.changing(("holdout", self.file)):
            choosing.change_holdout(self.workspace, share=share)

    @rule(costs=st.sampled_from([None, "balanced", (), (("yes", "no", 3.0),)]))
    def set_costs(self, costs):
        with self.changing(("costs", self.file)):
            actions.set_costs(self.workspace, costs)

    @rule(top=st.sampled_from([None, 0.2]))
    def choose_a_cut_off(self, top):
        with self.changing(("focus", self.file)):
            actions.change_focus(self.workspace, top=top)

    @rule(algorithm=ALGORITHMS)
    def choose_algorithm(self, algorithm):
        with self.changing(("algorithm",)):
            actions.choose_algorithm(self.workspace, algorithm)

    @rule(depth=st.sampled_from([None, 2]))
    def change_a_setting_and_back(self, depth):
        options, before = self.workspace.options(), seen(self.workspace)
        with self.changing(
            ("settings", options.algorithm), *[("algorithm",)] * options.is_automatic
        ):
            actions.set_options(self.workspace, replace(options, max_depth=depth))
        actions.set_options(self.workspace, options)
        assert seen(self.workspace) == before

    @rule(kind=st.sampled_from([Prune, GrowLevel]), place=st.integers(0, 3))
    def edit(self, kind, place):
        work = self.workspace.work()
        model = work.fit.trees[0]
        edit = kind(address(model.node(place % len(model.tree))))
        with self.changing(("edits", work.base_key)), suppress(UserError):
            editing.make(self.workspace, edit)
            assert self.workspace.work().edits == (*work.edits, edit)
            editing.undo(self.workspace)
            assert self.workspace.work().edits == work.edits
            editing.redo(self.workspace)

    @rule(action=st.sampled_from([editing.undo, editing.redo, editing.reset]))
    def move_in_time(self, action):
        with self.changing(("edits", self.workspace.work().base_key)):
            action(self.workspace)

    @precondition(lambda self: editing.out_of_sight(self.workspace, None))
    @rule()
    def discard_bring_back_and_go_to_edits(self):
        history = editing.out_of_sight(self.workspace, None)
        with self.changing():
            editing.discard(self.workspace, history)
            assert not self.workspace.state.timeline(history.key).edits
            editing.restore(self.workspace, history)
        edits = {part: v for part, v in facets(self.workspace).items() if part[0] == "edits"}
        editing.go_back(self.workspace, history)
        assert self.workspace.work().edits == history.timeline.edits
        assert edits.items() <= facets(self.workspace).items()

    @rule(algorithm=ALGORITHMS, depth=st.sampled_from([None, 1]))
    def open_a_found_tree(self, algorithm, depth):
        options = options_for(algorithm, max_depth=depth)
        own, lineup = ("settings", Settings.of(options).algorithm), self.workspace.contenders()
        with self.changing(("algorithm",), ("contenders",), own):
            actions.open_tree(self.workspace, options)
        assert self.workspace.contenders()[: len(lineup)] == lineup
        work = self.workspace.work()
        assert (replace(work.options, costs=None), work.edits) == (options, ())

    @rule(algorithm=ALGORITHMS)
    def add_a_contender(self, algorithm):
        with self.changing(("contenders",)):
            actions.add_contenders(self.workspace, options_for(algorithm))

    @rule()
    def save_the_work(self):
        text = save(self.workspace.to_save()).encode()
        self.saved.append((text, self.file, self.workspace.data(self.file), seen(self.workspace)))

    @precondition(lambda self: self.saved)
    @rule(which=st.integers(0, 5))
    def open_saved_work(self, which):
        text, file, data, then = self.saved[which % len(self.saved)]
        before = facets(self.workspace)
        opening.open_files(self.workspace, [("work.json", text)])
        if self.workspace.saved():
            assert not self.workspace.holds(file)
            opening.open_files(self.workspace, [(file.name, data)])
        work, after = self.workspace.work(), facets(self.workspace)
        assert (self.file, seen(self.workspace)) == (file, then)
        assert not opening.differences(self.workspace, work)
        whose = {part[-1] for part in before if after[part] != before[part]}
        assert whose <= {
            "table",
            "algorithm",
            "contenders",
            self.workspace.settings().algorithm,
            file,
            work.base_key,
        }

    @precondition(lambda self: self.saved)
    @rule(which=st.integers(0, 5))
    def open_saved_work_in_a_new_tab(self, which):
        text, file, data, then = self.saved[which % len(self.saved)]
        later = Workspace()
        opening.open_files(later, [("work.json", text)])
        is_typed = file.name == PASTED or "(changed)" in file.name
        assert bool(later.saved()) != bool(is_typed or file.sample)
        if later.saved():
            opening.open_files(later, [(file.name, data)])
        assert seen(later) == then
        assert save(later.to_save()).encode() == text

        opening.open_files(later, [("next.csv", b"\n".join(data.splitlines()[:-3]))])
        assert seen(later) == then
        opening.grow_undecided(later)
        assert (later.reading().name, later.work().target) == ("next.csv", then[1].target)

    @rule()
    def lose_the_cache(self):
        before = seen(self.workspace)
        with self.changing():
            self.workspace.clear_cache()
            assert seen(self.workspace) == before

    @rule()
    def restart(self):
        before, files = seen(self.workspace), self.workspace.files
        with self.changing():
            self.workspace.state = State.from_text(self.workspace.state.to_text())
            self.workspace.drop_files()
            try:
                self.workspace.work()
            except FileNeeded as needed:
                opening.open_files(self.workspace, [(needed.file.name, files[needed.file.digest])])
        assert seen(self.workspace) == before
        self.workspace.files = files


TestVisitor = Visitor.TestCase
TestVisitor.settings = settings(max_examples=20, stateful_step_count=25)
