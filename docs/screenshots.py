"""Retakes docs/images/*.png. From the checkout's root: python -m docs.screenshots [NAME ...]"""

import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.driver import App, launch, serve

IMAGES = Path(__file__).parent / "images"
CREDIT = "German credit (credit-g)"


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
    app.choose("Data", CREDIT)
    app.choose("Algorithm", "Automatic")
    app.go_to("Results")


def predict(app: App) -> None:
    app.go_to("Predict")


def data(app: App) -> None:
    app.go_to("Data")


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
        compare,
        regression_dark,
    )
}


def main(names: list[str]) -> None:
    with serve() as address, sync_playwright() as playwright:
        size = {"width": 1440, "height": 900}
        context = launch(playwright).new_context(viewport=size, device_scale_factor=1.5)
        for name in names or SHOTS:
            app = App(context, address).open()
            SHOTS[name](app)
            app.page.mouse.click(1200, 25)  # away from any focus ring or hover text
            app.settle().page.screenshot(path=IMAGES / f"{name}.png")
            app.page.close()


if __name__ == "__main__":
    main(sys.argv[1:])
