"""The app run in this process, for all that needs no browser: settings, messages and figures."""

import html
import json
import re
from functools import cache
from pathlib import Path

from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

# Each AppTest would read every installed package's metadata again.
manifest_scanner.scan_component_manifests = cache(manifest_scanner.scan_component_manifests)


def script():
    from importlib import import_module

    import streamlit as st

    from dtcore.ui import feedback, reminders, session, sidebar, visits

    visits.attend(None)
    feedback.show_said()
    session.make_edit()
    reminders.of_undecided_table()
    with st.sidebar, feedback.guard():
        sidebar.render()
    with feedback.guard():
        import_module(f"dtcore.ui.pages.{st.session_state.get('page', 'tree')}").render()


def unmarked(markup):
    """What a reader sees of HTML, or of Markdown that was escaped."""
    text = html.unescape(re.sub(r"<style>.*</style>|(?<!\\)<[^>]*>", " ", markup, flags=re.S))
    return " ".join(re.sub(r"\\(\W)", r"\1", text.replace(":gray[]", "")).split())


class Visitor:
    def __init__(self):
        self.app = AppTest.from_function(script, default_timeout=120).run()

    @property
    def workspace(self):
        return self.app.session_state["workspace"]

    def widgets(self):
        kinds = ("selectbox", "multiselect", "radio", "slider", "number_input", "text_input")
        kinds += ("date_input", "toggle", "button", "file_uploader")
        return [widget for kind in kinds for widget in getattr(self.app, kind)]

    def labels(self):
        return [unmarked(widget.label).replace("**", "") for widget in self.widgets()]

    def widget(self, label):
        return self.widgets()[self.labels().index(label)]

    def set(self, label, value):
        self.widget(label).set_value(value)
        return self.run()

    def press(self, label):
        return self.set(label, True)

    def upload(self, content, name="table.csv", label="Your table"):
        if isinstance(content, Path):
            content, name = content.read_bytes(), content.name
        data = content.encode() if isinstance(content, str) else content
        return self.set(label, (name, data, "text/csv"))

    def go_to(self, page):
        self.app.session_state["page"] = page
        return self.run()

    def run(self):
        self.app.run()
        assert not [element.value for element in (*self.app.exception, *self.app.error)]
        return self

    def warnings(self):
        return [unmarked(warning.value) for warning in self.app.warning]

    def html(self, having=""):
        bodies = (element.proto.body for element in self.app.get("html"))
        return " ".join(unmarked(body) for body in bodies if having in body)

    def sheet(self):
        """What the viewer's panel is given for the selected node, as JSON."""
        sent = (json.loads(part.proto.json or "{}") for part in self.app.get("bidi_component"))
        return " ".join(
            json.dumps(json.loads(data["sheet"]), ensure_ascii=False)
            for data in sent
            if "sheet" in data
        )

    def results(self):
        return self.html('class="dt-results"')

    def text(self):
        written = (*self.app.markdown, *self.app.caption, *self.app.warning, *self.app.toast)
        titles = (part.label for part in (*self.app.expander, *self.app.status))
        said = map(unmarked, (*titles, *(e.value for e in written)))
        return " ".join([self.html(), self.sheet(), *said])
