"""Fixtures that run the real commands, and open their pages in Chromium."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
CHROMEDRIVER = shutil.which("chromedriver")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--window-size=1280,900",
    # Chromium does not start as root with its sandbox on.
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]


class Command:
    """A running `vnner` command that has printed its address."""

    def __init__(self, process):
        self.process, printed = process, ""
        while not (found := re.search(r"http://\S+", printed)):
            line = process.stderr.readline()
            assert line, printed
            printed += line
        self.address, self.printed = found[0], printed

    def interrupt(self):
        """Presses Ctrl-C, and returns what the command printed after its address."""
        if sys.platform == "win32":
            pytest.skip("Ctrl-C cannot be sent to a single process on Windows")
        self.process.send_signal(signal.SIGINT)
        printed = self.process.stderr.read()
        assert self.process.wait() == 0, printed
        return printed


@pytest.fixture(scope="session")
def start_command():
    @contextmanager
    def start(*arguments):
        command = [sys.executable, "-m", "vnner", *map(str, arguments), "--threads", "1"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
            try:
                yield Command(process)
            finally:
                process.kill()

    return start


@pytest.fixture(scope="session")
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + 180
        while not (result := condition()):
            assert time.monotonic() < deadline, "the condition never held"
            time.sleep(0.03)
        return result

    return wait


class Page:
    """A browser tab that is driven by real mouse and key events."""

    def __init__(self, driver, wait_for):
        self.driver, self.wait_for = driver, wait_for

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)"
        return self.driver.execute_script(script, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def word(self, word):
        return self.driver.find_element("xpath", f"//*[@id='text']//span[.='{word}']")

    def mouse(self):
        return ActionChains(self.driver, duration=0)

    def press(self, *keys, holding=None):
        actions = ActionChains(self.driver)
        if holding:
            actions.key_down(holding).send_keys(*keys).key_up(holding).perform()
        else:
            actions.send_keys(*keys).perform()
        self.wait_until_idle()

    def wait_until_idle(self):
        self.wait_for(lambda: not self.texts("[aria-busy=true]"))


@pytest.fixture(scope="session")
def driver():
    if not (CHROMIUM and CHROMEDRIVER):
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in FLAGS:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(CHROMEDRIVER)) as driver:
        yield driver


@pytest.fixture
def open_page(driver, wait_for):
    """Opens an address in a new tab. Any error in the browser console fails the test."""

    def open_tab(address, language="en-US"):
        driver.switch_to.new_window("tab")
        override = {"userAgent": "Chromium", "acceptLanguage": language}
        driver.execute_cdp_cmd("Emulation.setUserAgentOverride", override)
        driver.get(address)
        page = Page(driver, wait_for)
        page.wait_until_idle()
        return page

    first_tab = driver.current_window_handle
    yield open_tab
    errors = [entry for entry in driver.get_log("browser") if entry["source"] != "network"]
    for tab in set(driver.window_handles) - {first_tab}:
        driver.switch_to.window(tab)
        driver.close()
    driver.switch_to.window(first_tab)
    assert errors == []
