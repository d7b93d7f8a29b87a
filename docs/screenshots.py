"""Retakes docs/images/*.png. From the checkout's root: python -m docs.screenshots [NAME ...]"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import BrowserContext, sync_playwright

from tests.browser.driver import PATIENCE, ROOT, App, click_in_frame, launch, serve
from tests.browser.jupyter import open_lab

IMAGES = Path(__file__).parent / "images"
CELLS = [
    f"""import dtcore
from sklearn.model_selection import train_test_split
X = dtcore.read_table({str(ROOT / "sample_data" / "penguins.csv")!r})
y = X.pop("species")
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)""",
    """model = dtcore.C45Classifier().fit(X_train, y_train)
dtcore.explore(model, X_train, y_train, X_test=X_test, y_test=y_test)""",
]


def tree(app: App) -> None:
    app.click_node("bill_length_mm")


def homework(app: App) -> None:
    app.choose("Data", "Play tennis")
    app.choose("Algorithm", "ID3")
    app.press("The calculation, step by step")
    app.panel.evaluate("panel => panel.scrollTop = 190")


def stepping(app: App) -> None:
    app.choose("Data", "Vote")
    app.press("Step through")
    slider = app.panel.get_by_role("slider").first
    for key in ("End", "ArrowLeft", "ArrowLeft"):
        slider.press(key)
    app.settle()


def regions(app: App) -> None:
    app.choose("Data", "Iris")
    app.press("Regions")


def regression_dark(app: App) -> None:
    app.page.emulate_media(color_scheme="dark")
    app.choose("Data", "CPU (cpu.with.vendor)")


def results(app: App) -> None:
    app.choose("Data", "Breast cancer (Wisconsin)")
    app.choose("Algorithm", "Automatic")
    app.go_to("Results")


def predict(app: App) -> None:
    app.go_to("Predict")


def data(app: App) -> None:
    app.go_to("Data")


def two_trees(app: App) -> None:
    app.go_to("Compare")


def compare(app: App) -> None:
    app.go_to("Compare")
    app.press("Add a contender")
    app.press("Every algorithm")


SHOTS = {
    shot.__name__.replace("_", "-"): shot
    for shot in (
        tree,
        homework,
        stepping,
        regions,
        results,
        predict,
        data,
        two_trees,
        compare,
        regression_dark,
    )
}


def notebook(context: BrowserContext) -> None:
    page = context.new_page()
    with tempfile.TemporaryDirectory() as folder, open_lab(page, Path(folder), CELLS) as lab:
        lab.command("application:toggle-left-area")
        lab.command("notebook:run-all-cells")
        lab.output(0).locator(".dt-rule").wait_for(timeout=PATIENCE)
        cell = page.locator(".jp-CodeCell").nth(1)
        cell.scroll_into_view_if_needed()
        click_in_frame(lab.output(0), "bill_length_mm")
        page.mouse.move(0, 0)
        page.wait_for_timeout(500)
        cell.screenshot(path=IMAGES / "notebook.png")


def main(names: list[str]) -> None:
    with serve() as address, sync_playwright() as playwright:
        size = {"width": 1440, "height": 900}
        context = launch(playwright).new_context(viewport=size, device_scale_factor=1.5)
        for name in names or [*SHOTS, "notebook"]:
            if name == "notebook":
                notebook(context)
                continue
            app = App(context, address).open()
            SHOTS[name](app)
            app.page.mouse.click(1200, 25)  # away from any focus ring or hover text
            app.settle().page.screenshot(path=IMAGES / f"{name}.png")
            app.page.close()


if __name__ == "__main__":
    main(sys.argv[1:])
