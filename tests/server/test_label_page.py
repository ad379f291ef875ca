"""The labelling page in Chromium, driven by real mouse and key events."""

import json
import unicodedata
from contextlib import ExitStack

import pytest
from selenium.webdriver import Keys

import vnner

LAN = "Chị Trần Thu Lan ở Đà Nẵng"


@pytest.fixture
def label(start_command, tmp_path):
    """Starts the command on some texts."""

    def start(*texts, options=("--types", "PER,LOC")):
        pool = tmp_path / "pool.jsonl"
        pool.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        arguments = ["label", pool, "-o", tmp_path / "project", "--no-browser", *options]
        return stack.enter_context(start_command(*arguments))

    with ExitStack() as stack:
        yield start


@pytest.fixture
def saved(tmp_path):
    """Returns the entities on disk, by the text of their record."""

    def read():
        files = [tmp_path / "project" / name for name in ("labels.jsonl", "test.jsonl")]
        return {d.text: [(e.text, e.label) for e in d.entities] for d in vnner.read(files)}

    return read


def drag(page, first, last):
    page.mouse().click_and_hold(page.word(first)).move_to_element(
        page.word(last)
    ).release().perform()


def test_the_mouse_selects_whole_words_after_emoji_and_in_nfd(label, open_page, saved):
    text, first, last, place = (
        unicodedata.normalize("NFD", each)
        for each in ("👩‍👩‍👧 🇻🇳 Chị Nguyễn Thị Diễm ở Huế.", "Nguyễn", "Diễm", "Huế")
    )
    page = open_page(label(text).address)
    assert page.text("#text") == text
    drag(page, last, first)
    page.press("1")
    page.word(place).click()
    page.press("1")
    page.word(place).click()
    assert len(page.texts("#text mark")) == 1
    page.find("#types button:nth-child(2)").click()
    page.press(Keys.ENTER)
    assert saved() == {
        text: [(text[text.index(first) : text.index(place) - 5], "PER"), (place, "LOC")]
    }
    assert page.find("#finished").is_displayed()


def test_the_keyboard_alone_labels_retypes_removes_nests_and_adds_a_type(label, open_page, saved):
    page = open_page(label(LAN).address)
    page.press(Keys.RIGHT, "1", Keys.DELETE, Keys.RIGHT)
    page.press(Keys.RIGHT, Keys.RIGHT, "2", holding=Keys.SHIFT)
    page.press("1", Keys.END)
    page.press(Keys.LEFT, holding=Keys.SHIFT)
    page.press("t", "thành phố 2", Keys.ENTER)
    page.press("l", Keys.HOME, Keys.RIGHT, "t", "loc", Keys.ENTER)
    page.press(Keys.ENTER)
    assert saved() == {LAN: [("Trần Thu Lan", "PER"), ("Trần", "LOC"), ("Đà Nẵng", "thành phố 2")]}


def test_keys_that_compose_a_letter_are_no_shortcuts(label, open_page, saved):
    page = open_page(label(LAN).address)
    page.press(Keys.RIGHT)
    send = page.driver.execute_cdp_cmd
    composing = {"type": "rawKeyDown", "windowsVirtualKeyCode": 229}
    for key, code in (("1", "Digit1"), ("s", "KeyS"), ("Enter", "Enter")):
        send("Input.dispatchKeyEvent", {**composing, "key": key, "code": code})
    page.press("t")
    send("Input.imeSetComposition", {"text": "hãng", "selectionStart": 4, "selectionEnd": 4})
    send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "code": "Enter"})
    page.wait_until_idle()
    assert (page.texts("#text mark"), len(page.texts("#types button")), saved()) == ([], 2, {})
    send("Input.insertText", {"text": "hãng"})
    page.press(Keys.ENTER)
    page.press(Keys.ENTER)
    assert saved() == {LAN: [("Chị", "hãng")]}


def test_undo_skip_and_going_back(label, open_page, saved):
    page = open_page(label("Lan một", "Lan hai", "Lan ba").address)
    first = page.text("#text")
    page.press(Keys.RIGHT, "1", "2")
    page.press("z", holding=Keys.CONTROL)
    page.press(Keys.ENTER)
    assert saved() == {first: [("Lan", "PER")]}
    page.press("z")
    assert (saved(), page.text("#text"), page.texts("#text mark")) == ({}, first, ["Lan"])
    page.press(Keys.ENTER)
    second = page.text("#text")
    page.press("s")
    third = page.text("#text")
    page.press(Keys.RIGHT, "2", "p")
    assert page.text("#text") == second

    page.press("/")
    # Typing letter by letter could redraw the list after Tab has moved into it.
    page.driver.execute_cdp_cmd("Input.insertText", {"text": first})
    page.wait_for(lambda: page.texts("#answers .text") == [first])
    page.press(Keys.TAB, Keys.ENTER)
    page.press(Keys.RIGHT, "2", Keys.ENTER)
    assert saved() == {first: [("Lan", "LOC")]}
    assert (page.text("#text"), page.texts("#text mark")) == (third, ["Lan"])
    page.press("z")
    assert saved() == {first: [("Lan", "PER")]}


def test_a_double_click_or_a_held_key_answers_one_record(label, open_page, saved):
    page = open_page(label("Lan một", "Lan hai", "Lan ba").address)
    box = page.find("#accept").rect
    for count in (1, 2):
        click = {"x": box["x"] + 9, "y": box["y"] + 9, "button": "left", "clickCount": count}
        for phase in ("mousePressed", "mouseReleased"):
            page.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": phase, **click})
        page.wait_until_idle()
    held = {"type": "rawKeyDown", "key": "Enter", "code": "Enter", "autoRepeat": True}
    page.driver.execute_cdp_cmd("Input.dispatchKeyEvent", held)
    page.wait_until_idle()
    assert len(saved()) == 1


def test_a_second_tab_is_told_before_it_replaces_an_answer(label, open_page, saved, driver):
    address = label(LAN).address
    page, first_tab = open_page(address), driver.current_window_handle
    open_page(address).press(Keys.RIGHT, "1", Keys.ENTER)
    driver.switch_to.window(first_tab)
    page.press(Keys.END, "2", Keys.ENTER)
    assert "another tab" in page.text("#notice") and saved() == {LAN: [("Chị", "PER")]}
    page.press(Keys.ENTER)
    assert saved() == {LAN: [("Nẵng", "LOC")]}


def test_an_answer_that_cannot_be_saved_stays_on_the_screen(label, open_page):
    command = label(LAN)
    page = open_page(command.address)
    command.process.kill()
    command.process.wait()
    page.press(Keys.RIGHT, "1", Keys.ENTER)
    assert "not running" in page.text("#problem") and page.texts("#text mark") == ["Chị"]
    assert page.text("#notice") == "" and not page.find("#learner").is_displayed()


def test_an_undo_that_failed_is_tried_again_on_the_same_answer(label, open_page, saved, tmp_path):
    page = open_page(label("Lan một", "Lan hai", "Lan ba").address)
    first = page.text("#text")
    page.press(Keys.ENTER)
    page.press(Keys.ENTER)
    for mode, count in ((0o444, 2), (0o644, 1)):
        for path in (tmp_path / "project").glob("*.jsonl"):
            path.chmod(mode)
        page.press("z")
        assert len(saved()) == count and first in saved()


def test_markup_in_texts_and_types_stays_text(label, open_page):
    text, name = "<img src=x> </div><script>alert(1)</script> &amp;", '"><img/src=x>'
    page = open_page(label(text, options=("--types", name)).address)
    assert page.text("#text") == text
    page.press(Keys.RIGHT, "1", Keys.ENTER)
    page.wait_for(lambda: page.texts("#answers .text") == [text])
    assert (page.texts("#by-type th"), page.texts("main img, main script")) == ([name], [])


def test_the_page_follows_the_browsers_language_and_needs_its_token(label, open_page):
    address = label(LAN).address
    assert "Xác nhận" in open_page(address, "fr,vi-VN,en").text("#accept")
    assert "Accept" in open_page(address, "fr").text("#accept")
    page = open_page(address.partition("#")[0])
    assert "whole address" in page.text("#problem") and page.text("#text") == ""


def test_a_review_writes_the_whole_corpus_with_its_corrections(
    start_command, open_page, data, tmp_path
):
    right = list(vnner.read(data / "train.conll"))[:150]
    position = next(n for n, d in enumerate(right) if "học bổng Vượt khó" in d.text)
    wrong = [e._replace(label="MONEY") for e in right[position].entities]
    corpus = [*right[:position], right[position].with_entities(wrong), *right[position + 1 :]]
    original = "".join(json.dumps({"id": n, **d.to_dict()}) + "\n" for n, d in enumerate(corpus))
    (tmp_path / "corpus.jsonl").write_text(original)
    project = tmp_path / "project"
    arguments = ["label", tmp_path / "corpus.jsonl", "--review", "-o", project, "--no-browser"]

    def entities():
        return [list(document.entities) for document in vnner.read(project / "labels.jsonl")]

    with start_command(*arguments) as command:
        page = open_page(command.address)
        assert page.text("#text") == page.text("#suggested") == right[position].text
        assert "học bổng Vượt khó" in page.texts("#suggested mark.differs")
        page.press("m", Keys.ENTER)
        page.press("z")
        assert entities() == [list(document.entities) for document in corpus]
        page.press(Keys.ENTER)
    with start_command(*arguments) as command:
        page = open_page(command.address)
        assert page.text("#count-labelled") == "1" and page.text("#text") != right[position].text
    assert entities() == [list(document.entities) for document in right]
    assert [d.to_dict()["id"] for d in vnner.read(project / "labels.jsonl")] == list(range(150))
    assert (tmp_path / "corpus.jsonl").read_text() == original
