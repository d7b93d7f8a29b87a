"""Retakes docs/images/*.png. From the checkout's root: python -m docs.screenshots [NAME ...]"""

import sys
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import sync_playwright

from dtcore.ui.pages import PAGES
from tests.browser.driver import App, launch, serve

IMAGES = Path(__file__).parent / "images"
CREDIT = "German credit (credit-g)"


def tree(app: App) -> None:
    app.click_node("bill_length_mm")


def golf(app: App) -> None:
    app.choose("Data", "Play golf")
    app.choose("Algorithm", "ID3")


def regression_dark(app: App) -> None:
    app.page.emulate_media(color_scheme="dark")
    app.choose("Data", "CPU (cpu.with.vendor)")


def page_on_credit(title: str) -> Callable[[App], None]:
    def show(app: App) -> None:
        app.choose("Data", CREDIT)
        app.go_to(title)

    return show


SHOTS = {
    "tree": tree,
    "golf": golf,
    "regression-dark": regression_dark,
    **{title.lower(): page_on_credit(title) for title in PAGES if title != "Tree"},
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
