"""Finds a browser for the tests, or installs Playwright's, or says that there is none."""

import subprocess
import sys

from playwright.sync_api import sync_playwright

from tests.browser.driver import NO_BROWSER, browser_path


def main():
    with sync_playwright() as playwright:
        if browser_path(playwright):
            return
    print("No Chromium or Chrome was found. Installing Playwright's Chromium.", flush=True)
    if subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"]).returncode:
        print(f"The browser tests will be skipped. {NO_BROWSER}")


if __name__ == "__main__":
    main()
