"""The report as a browser shows it."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from vnner import ReadOptions
from vnner.api.evaluate import evaluate
from vnner.evaluation.report.excerpts import FOR_EACH_KIND, FOR_EACH_OUTCOME, MOST_CONFIDENT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Chromium does not start as root with its sandbox on.
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const lines = () => all("#excerpts code").map((code) => Number(code.textContent.split(":").pop()));
const choose = (values) => {
  const form = document.querySelector("form");
  form.reset();
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  form.dispatchEvent(new Event("input"));
  return lines();
};
const click = (selector) => (document.querySelector(selector).click(), lines());
"""


@pytest.fixture
def report(jsonl, tmp_path):
    """The page for rows of a gold line and a predicted line."""

    def write(*rows):
        gold, predicted = zip(*rows, strict=True)
        path = tmp_path / "report.html"
        options = ReadOptions(unlabelled="keep")  # A run of empty gold records is meant.
        evaluate(jsonl("gold", *gold), pred=jsonl("pred", *predicted), report=path, options=options)
        return path.read_text(encoding="utf-8")

    return write


@pytest.fixture
def browser(tmp_path):
    """The value of a JavaScript expression in a page."""
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH")

    def run(page, expression):
        probe = f"{HELPERS} document.documentElement.dataset.answer = JSON.stringify({expression});"
        path = tmp_path / "probed.html"
        path.write_text(f"{page}<script>{probe}</script>", encoding="utf-8")
        profile = f"--user-data-dir={tmp_path / 'profile'}"
        command = [CHROMIUM, *FLAGS, profile, "--dump-dom", path.as_uri()]
        dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
        return json.loads(html.unescape(re.search('data-answer="(.*?)"', dom)[1]))

    return run


def test_sentences_are_ranked_and_filtered(report, browser):
    page = report(
        ("[Lan|PER] đến", "Lan đến"),
        ("ở [tỉnh Đồng Nai|LOC]", "ở tỉnh [Đồng Nai|LOC|0.6]"),
        ("[Vinh|PER] nói", "[Vinh|LOC|0.8] nói"),
        ("[Huế|LOC] đẹp", "[Huế|LOC|0.99] đẹp"),
        ("Mai ở [Sa Pa|LOC]", "[Mai|PER|0.95] ở [Sa|LOC|0.3] Pa"),
    )
    steps = {
        "lines()": [5, 3, 2, 1],
        "choose({kind: 'missed'})": [1],
        # By the score of the mistake that matches, not of the others in its sentence.
        "choose({type: 'LOC'})": [3, 2, 5],
        # Both filters must hold for one mistake.
        "choose({type: 'PER', kind: 'wrong_boundary'})": [],
        "choose({search: 'dong NAI'})": [2],
        "click('.tile.spurious')": [5],
        "click('#matrix [title=\"gold PER, predicted LOC\"]')": [3],
        "all('#excerpts mark').map((mark) => mark.textContent)": ["VinhPER", "VinhLOC"],
        "choose({})": [5, 3, 2, 1],
    }
    assert browser(page, f"[{', '.join(steps)}]") == list(steps.values())


def test_markup_in_text_and_types_stays_text(report, browser):
    text = "</li><script>document.title='ran'</script><img src=x>"
    label = "'\"><img src=x>"
    page = report(*[(f"[{text}|{label}] Huế", f"{text} [Huế|LOC|0.9]")] * 3)
    shown = "all('#excerpts .vnner').pop().textContent"
    probe = f"[document.title, all('img').length, {shown}, choose({{type: {json.dumps(label)}}})]"
    title, images, sentence, lines = browser(page, probe)
    assert (title.endswith("vnner evaluation"), images) == (True, 0)
    assert (sentence, lines) == (f"{text} HuếLOC", [1, 2, 3])


def test_a_long_list_comes_in_pages_and_keeps_its_rare_mistakes(report, browser):
    common = [("ở Huế", "ở [Huế|LOC|0.9]")] * (MOST_CONFIDENT + 100)
    missed = [("[Lan|PER]", "Lan")] * (FOR_EACH_KIND + 5) + [("[FPT|ORG]", "FPT")] * 30
    page = report(*common, *missed)
    probe = "[lines(), click('#more'), choose({type: 'ORG'})].map((list) => list.length)"
    assert browser(page, probe) == [50, 100, FOR_EACH_OUTCOME]
    listed = MOST_CONFIDENT + FOR_EACH_KIND + FOR_EACH_OUTCOME
    assert f"{listed:,} of {len(common + missed):,}" in page


def test_a_long_record_is_shown_in_excerpts(report):
    filler = " và" * 50_000
    page = report((f"[Lan|PER]{filler} [Huế|LOC]{filler}", f"Lan{filler} Huế{filler}"))
    assert len(page) < 50_000
    assert re.search(r">Lan<small>PER</small></mark>( và)+ …<", page)
    assert re.search(r">… (và )+<mark[^>]*>Huế<small>LOC</small></mark>( và)+ …<", page)


def test_half_an_emoji_does_not_stop_the_report(report):
    assert ">vui ? Huế<" in report(("vui \ud83d [Huế|LOC]", "vui \ud83d Huế"))


def test_findings_name_what_repeats(report):
    page = report(
        *[("ở [tỉnh Hà Nam|LOC]", "ở tỉnh [Hà Nam|LOC|0.95]")] * 5,
        *[("[Vinh|PER] nói", "[Vinh|ORG|0.5] nói")] * 3,
    )
    assert re.findall("<li><b>(.*?)</b>", page) == [
        "LOC costs the most: 62.50 points of F1.",
        "5 mistakes have a score of 0.9 or more.",
        "PER is taken for ORG 3 times.",
        "“tỉnh” is at the disputed edge of LOC 5 times.",
    ]


def test_a_page_without_mistakes_says_so_and_loads_nothing(report):
    page = report(("[Huế|LOC]", "[Huế|LOC|1.0]"))
    assert "There are none." in page
    assert not re.search(r'src=|href="[^#]|url\(|@import', page)
