"""The Predict page: one case with its reasons, or a whole file."""

from dtcore.ui import question_line, reminders
from dtcore.ui.pages.predict import case, file
from dtcore.ui.rule_markup import load_styles
from dtcore.ui.session import current_model
from dtcore.ui.widgets import open_tab


def render() -> None:
    load_styles()
    current = current_model()
    if current.work:
        reminders.of_saved_work(current.work)
        question_line.render(current.work, folded=current.work.asked.notices)
    position, tab = open_tab("predict", ["One case", "A file"])
    with tab:
        (case, file)[position].render(current)
