"""Headless Chromium, for the page's benchmark and tests."""

import os
import shutil

from selenium import webdriver

_FLAGS = """headless disable-gpu disable-dev-shm-usage no-first-run
    disable-quic disable-background-networking disable-component-update disable-sync"""


def open_browser() -> webdriver.Chrome | None:
    """None if Chromium or its driver is absent."""
    chromium, driver = (
        shutil.which("chromium") or shutil.which("chromium-browser"),
        shutil.which("chromedriver"),
    )
    if not (chromium and driver):
        return None
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in _FLAGS.split():
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(driver))
