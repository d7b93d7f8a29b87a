"""Trees in real JupyterLab, in the notebook's export to HTML, and in a saved file."""

from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from dtcore.viewer.view import View
from tests.browser.driver import PATIENCE, ROOT, WINDOW, click_in_frame, ranking
from tests.trees import fitted, sample

CELLS = [
    f"""import dtcore
X = dtcore.read_table({str(ROOT / "sample_data" / "play_golf.csv")!r})
y = X.pop("Play Golf")
model = dtcore.ID3Classifier().fit(X, y)
model""",
    "dtcore.explore(model, X, y)",
    "dtcore.explore(dtcore.C45Classifier().fit(X, y), X, y)",
]


@pytest.fixture
def page(browser):
    """Fails on a script error in any frame, and on any request that would leave the computer."""
    context, faults = browser.new_context(viewport=WINDOW), []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    context.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), refuse)
    page = context.new_page()
    page.on("pageerror", lambda error: "srcdoc" in error.stack and faults.append(error.stack))
    yield page
    context.close()
    assert not faults


def assert_explains(frame, expected):
    click_in_frame(frame, "Windy")
    expect(frame.locator(".dt-rule")).to_contain_text("IF Outlook = Sunny THEN")
    assert ranking(frame)[0] == expected


@pytest.mark.slow
def test_trees_work_in_jupyterlab_when_reopened_without_the_first_and_when_exported(page, tmp_path):
    pytest.importorskip("jupyterlab")
    nbconvert = pytest.importorskip("nbconvert")
    from tests.browser.jupyter import NOTEBOOK, open_lab

    with open_lab(page, tmp_path, CELLS) as lab:
        lab.command("notebook:run-all-cells")
        bare, explored = lab.output(0), lab.output(1)
        expect(bare.locator(".dt-panel")).to_contain_text("dtcore.explore", timeout=PATIENCE)
        assert_explains(explored, "Windy 0.9710 chosen")
        page.keyboard.press("ArrowDown")  # which JupyterLab would take to the next cell
        expect(explored.locator(".dt-rule")).to_contain_text("AND Windy = false")
        expect(bare.locator(".dt-rule")).to_contain_text("ALL TRAINING ROWS")
        expect(page.locator(".dtcore-view pre").first).to_be_hidden()

        lab.command("apputils:change-theme", theme="JupyterLab Dark")
        expect(explored.locator("html")).to_have_css("background-color", "rgb(17, 21, 29)")
        title = explored.locator("[data-name=titles] text").first
        expect(title).to_have_attribute("fill", "#e6eaf2")

        page.evaluate("jupyterapp.shell.currentWidget.model.sharedModel.deleteCell(0)")
        lab.command("docmanager:save")
        lab.command("application:close")
        expect(page.locator(".jp-Notebook")).to_have_count(0)
        lab.command("docmanager:open", path=NOTEBOOK)
        assert_explains(lab.output(0), "Windy 0.9710 chosen")

    offline = dict.fromkeys(["require_js_url", "mathjax_url", "mermaid_js_url"], "")
    exported = nbconvert.HTMLExporter(**offline).from_filename(tmp_path / NOTEBOOK)[0]
    (tmp_path / "trees.html").write_text(exported, encoding="utf-8")
    page.goto((tmp_path / "trees.html").as_uri())
    frames = page.locator("iframe")
    expect(frames).to_have_count(2)
    assert_explains(frames.nth(0).content_frame, "Windy 0.9710 chosen")
    assert_explains(frames.nth(1).content_frame, "Windy 1.0000 chosen")


def test_a_saved_view_and_an_output_keep_users_text_as_text(page, tmp_path):
    values = ["</script><b>x</b>", "<img src=x>", "<!--", "\"'&amp;$a$"]
    frame = pd.DataFrame({"</iframe><u>v": values * 3, "</title></pre><s>y": ["<i>0", "<i>1"] * 6})
    view = View(fitted(frame, "id3"))
    view.save(tmp_path / "tree.html")
    (tmp_path / "output.html").write_text(f"<meta charset=utf-8>{view._repr_html_()}", "utf-8")
    for name, shown in (("tree.html", page), ("output.html", page.frame_locator("iframe"))):
        page.goto((tmp_path / name).as_uri())
        for value in values:
            expect(shown.locator(".dt-table").first).to_contain_text(value)
        click_in_frame(shown, "<i>0")
        rule = "IF </iframe><u>v = <!-- THEN </title></pre><s>y = <i>0"
        expect(shown.locator(".dt-rule")).to_have_text(rule)
        assert not page.locator("img, u, s").count()
        assert not shown.locator("img, u, s").count()


def right(tree):
    return f"{tree.totals.max():.0f} of"


def test_boosted_trees_are_chosen_from_a_list_and_rules_are_listed(page, tmp_path):
    boosted, rules = (
        fitted(sample("vote.csv"), "c5.0", **given) for given in ({"trials": 3}, {"rules": True})
    )
    View(boosted.model).save(tmp_path / "boosted.html")
    page.goto((tmp_path / "boosted.html").as_uri())
    page.get_by_label("Tree", exact=True).select_option("2")
    expect(page.locator(".dt-total").last).to_contain_text(right(boosted.trees[2]))
    assert right(boosted.trees[2]) != right(boosted.trees[0])

    View(rules.model).save(tmp_path / "rules.html")
    page.goto((tmp_path / "rules.html").as_uri())
    expect(page.locator(".dt-formula:visible")).to_have_count(len(rules.model.rules) + 1)
