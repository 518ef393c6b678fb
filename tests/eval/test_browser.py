"""The report's lookup of words, in a real browser."""

import os
import shutil
from pathlib import Path

import pytest
from helpers import random_vectors, write

WORDS = [
    "cat",
    "Dog",
    "heart_attack",
    "</script><b>bold",
    "<img/src=x/onerror=alert(1)>",
    "&amp;",
    "__proto__",
    "é",
]


@pytest.fixture
def browser():
    webdriver = pytest.importorskip("selenium.webdriver", reason="needs selenium")
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--no-first-run",
    ]
    for flag in ["--headless", "--disable-gpu", *quiet, *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def test_a_typed_word_shows_its_neighbours_in_each_set_as_text(cli, browser):
    sets = [random_vectors(WORDS, seed=seed) for seed in (0, 1)]
    for name, vectors in zip("ab", sets, strict=True):
        vectors.save(f"{name}.npz")
    cli("eval a.npz b.npz --report page.html --suite", write("pairs.csv", "cat,dog,1\ncat,é,2\n"))
    browser.get(Path("page.html").resolve().as_uri())

    def cells(typed):
        field = browser.find_element("id", "word")
        field.clear()
        field.send_keys(typed)
        return browser.find_elements("css selector", "#typed td")

    for typed, word in {
        "CAT": "cat",
        " heart attack": "heart_attack",
        **{each: each for each in WORDS[3:]},
    }.items():
        for cell, vectors in zip(cells(typed), sets, strict=True):
            names, cosines = zip(*vectors.nearest(word, 8), strict=True)
            shown = cell.text.split()
            assert shown[::2] == list(names)
            assert list(map(float, shown[1::2])) == pytest.approx(cosines, abs=0.006)
    assert [cell.text for cell in cells("<b>unknown</b>")] == ["not among the 8 most frequent words"] * 2
    assert browser.find_elements("css selector", "#typed b, #typed img") == []
    assert browser.get_log("browser") == []
