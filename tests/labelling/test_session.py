"""Answers, the files that they end up in, and the records that come next."""

import json
import shutil
import unicodedata
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner
from vnner import Document, Entity
from vnner.formats import Reading, Role
from vnner.labelling import learner, pool
from vnner.labelling.items import LABELS, SKIPPED, TEST, Item, text_id
from vnner.labelling.project import open_project
from vnner.labelling.session import ConflictError, Session, corrections
from vnner.tagging.combination import Combination

RELEASED = Path(__file__).parent / "released"
# Another tool's verdict on a record must not hide the answer that it gets here.
FIELDS = {"sku": 7, "label": "2", "answer": "ignore"}
TEXTS = [f"Đơn {number} giao ở Huế" for number in range(60)]


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


@pytest.fixture
def labelling(tmp_path, project, monkeypatch):
    """Opens a session on a pool of texts. Its learner never gets enough answers to train."""
    monkeypatch.setattr(learner, "ANSWERS_PER_ROUND", 10_000)
    monkeypatch.setattr(learner, "IDLE_SECONDS", 10_000)

    @contextmanager
    def open_session(texts=TEXTS):
        records = (json.dumps({"text": text, **FIELDS}) + "\n" for text in texts)
        (tmp_path / "pool.jsonl").write_text("".join(records))
        unlabelled = pool.Pool(Reading(tmp_path / "pool.jsonl", Role.INPUT))
        with open_project(project) as opened:
            opened.add_types(["LOC", "PER"])
            with closing(learner.Learner(opened, unlabelled, Combination(()), [], 1)) as model:
                yield Session(opened, model)

    return open_session


def answer(session, record, spans=(), skip=False):
    return session.answer(record["id"], record["version"], spans, skip)


def stored(project, name=LABELS):
    return [json.loads(line) for line in (project / name).read_bytes().splitlines()]


def test_every_record_comes_once_and_every_fifth_is_for_the_test_set(labelling, project):
    repeats = [TEXTS[0].upper(), unicodedata.normalize("NFD", TEXTS[1]), f" {TEXTS[2]}", " "]
    shown = []
    with labelling([*TEXTS, *repeats]) as session:
        while record := session.next_record("tab"):
            shown.append(answer(session, record))
    assert sorted(record["text"] for record in shown) == sorted(TEXTS)
    assert [record["test"] for record in shown[:20]] == [False, False, False, False, True] * 4
    assert [each["text"] for each in stored(project, TEST)] == [
        record["text"] for record in shown if record["test"]
    ]


def test_other_commands_read_a_long_run_of_answers_without_entities(labelling, project):
    with labelling([f"Đơn {number}" for number in range(150)]) as session:
        for number in range(120):
            answer(session, session.next_record("tab"), [(0, 3, "LOC")] * (number < 50))
    assert len(list(vnner.read(project / LABELS))) == 96


def test_any_text_and_its_fields_come_back_unchanged(labelling, project):
    text = unicodedata.normalize("NFD", "😀 \ud83d Chị\u2028Diễm\r\n")
    with labelling([text]) as session:
        answer(session, session.next_record("tab"), [(9, 15, "PER")])
    with labelling([text]) as session:
        assert session.next_record("tab") is None
        [item] = session.project.items.values()
    assert (item.document.text, item.document.entities[0].text) == (text, text[9:15])
    assert stored(project, item.file)[0].items() >= FIELDS.items()


def test_tabs_get_different_records_and_cannot_overwrite_each_other(labelling, project):
    with labelling() as session:
        first, second = session.next_record("one"), session.next_record("two")
        assert first["id"] != second["id"] and session.next_record("one") == first
        answer(session, first, [(0, 3, "LOC")])
        with pytest.raises(ConflictError):
            answer(session, first, [(0, 3, "PER")])
    assert stored(project)[0]["entities"][0]["label"] == "LOC"


def test_the_record_of_a_closed_tab_comes_last(labelling):
    with labelling(TEXTS[:2]) as session:
        abandoned = session.next_record("closed")
        answer(session, session.next_record("tab"))
        assert session.next_record("tab")["id"] == abandoned["id"]


def test_a_skipped_record_can_be_labelled_later_and_an_answer_undone(labelling, project):
    with labelling() as session:
        first = session.next_record("tab")
        skipped = answer(session, first, skip=True)
        assert (len(stored(project, SKIPPED)), stored(project)) == (1, [])
        labelled = answer(session, skipped, [(0, 3, "LOC")])
        assert (stored(project, SKIPPED), len(stored(project))) == ([], 1)
        session.retract(first["id"], labelled["version"], "tab")
        assert stored(project) == [] and session.next_record("tab") == first


def test_undone_records_come_back_in_order_though_the_picks_have_changed(labelling):
    with labelling() as session:
        saved = [answer(session, session.next_record("tab")) for _ in range(3)]
        waiting = session.next_record("tab")
        for record in reversed(saved):
            session.retract(record["id"], record["version"], "tab")
        session.learner._picks.reverse()
        again = [answer(session, session.next_record("tab")) for _ in range(4)]
    assert [record["id"] for record in again] == [record["id"] for record in (*saved, waiting)]


def test_a_search_ignores_letter_case_and_the_unicode_form(labelling):
    with labelling([unicodedata.normalize("NFD", "Lan ở Huế")]) as session:
        answer(session, session.next_record("tab"))
        assert [len(session.history(9, search)) for search in ("HUẾ", "Vinh")] == [1, 0]


def test_a_record_that_a_crash_left_in_two_files_stays_labelled(labelling, project):
    with labelling() as session:
        answer(session, session.next_record("tab"), [(0, 3, "LOC")])
    shutil.copy(project / LABELS, project / SKIPPED)
    with open_project(project) as opened:
        assert [item.file for item in opened.items.values()] == [LABELS]


def test_lines_that_another_program_adds_meanwhile_are_kept(labelling, project):
    added = {"text": "FPT", "entities": [{"start": 0, "end": 3, "label": "ORG", "text": "FPT"}]}
    with labelling() as session:
        record = session.next_record("tab")
        (project / LABELS).write_text(f"{json.dumps(added)}\n" * 2)
        answer(session, record)
        assert session.status()["types"][-1] == {"name": "ORG", "count": 2}
    assert [each["text"] for each in stored(project)] == ["FPT", "FPT", record["text"]]


@pytest.mark.parametrize("span", [(0, 99, "LOC"), (3, 3, "LOC"), (-2, -1, "LOC"), (0, 3, "NEW")])
def test_an_impossible_answer_is_not_saved(labelling, project, span):
    with labelling() as session, pytest.raises(vnner.VnnerError):
        answer(session, session.next_record("tab"), [span])
    assert stored(project) == []


def test_an_answer_that_cannot_be_written_can_be_given_again(labelling, project):
    with labelling() as session:
        record = session.next_record("tab")
        (project / LABELS).chmod(0o444)
        with pytest.raises(vnner.DataError, match="read-only"):
            answer(session, record)
        (project / LABELS).chmod(0o644)
        assert session.next_record("tab") == record and answer(session, record)["answered"]


@pytest.mark.parametrize(
    ("given_spans", "count"),
    [
        ([(0, 3, "PER"), (6, 9, "LOC")], 0),
        ([(0, 3, "LOC"), (6, 9, "LOC")], 1),
        ([(0, 5, "PER"), (6, 9, "LOC")], 1),
        ([(4, 5, "PER")], 3),
    ],
)
def test_a_correction_is_an_entity_added_changed_or_deleted(given_spans, count):
    text = "Lan ở Huế"
    entities = [Entity(start, end, label, text[start:end]) for start, end, label in given_spans]
    notes = {"shown": [[0, 3, "PER"], [6, 9, "LOC"]]}
    assert corrections(Item("id", Document(text, entities), LABELS, notes)) == count
    assert corrections(Item("id", Document(text, entities), LABELS, {"shown": []})) == 0
    reviewed = Item("id", Document(text, entities), LABELS, {"shown": [], "rank": 1})
    assert corrections(reviewed) == len(entities)


@given(order=st.permutations(range(40)))
def test_the_sample_of_a_large_pool_does_not_depend_on_its_order(tmp_path_factory, order):
    texts, path = [f"dòng {n:05}" for n in order], tmp_path_factory.mktemp("pool") / "pool.txt"
    path.write_text("\n".join(texts * 2), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "MAX_SAMPLE_LENGTH", 95)
        patch.setattr(pool, "_FIRST_RECORDS", 4)
        sampled = pool.Pool(Reading(path, Role.INPUT))
        assert (len(sampled.sample), sampled.is_read) == (4, False)
        while not sampled.is_read:
            sampled.read_more(7)
    assert [item.document.text for item in sampled.sample] == sorted(texts, key=text_id)[:10]


def test_a_project_of_format_1_opens_and_continues(labelling, project):
    shutil.copytree(RELEASED / "format-1", project)
    before = stored(project)
    with labelling(["Chị Lan ở Huế", "Anh Minh ở Vinh"]) as session:
        status = session.status()
        assert [status[n] for n in ("labelled", "test", "skipped", "corrections")] == [2, 1, 1, 1]
        assert [(each["name"], each["count"]) for each in status["types"]] == [
            ("PER", 2),
            ("LOC", 3),
        ]
        assert status["curve"][0]["f1"] == 0.5
        assert [each["skipped"] for each in session.history(9)] == [False, True, False, False]
        assert answer(session, session.next_record("tab"))["text"] == "Anh Minh ở Vinh"
        assert session.next_record("tab") is None
    assert stored(project)[:2] == before


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('{"format": 2, "more": 1}', "Upgrade vnner"),
        ('{"name": "mine"}', "not a project's settings"),
        ('{"format": 1, "reviewed_corpus": "abc"}', "holds other work"),
    ],
)
def test_other_settings_are_refused_and_kept(project, settings, message):
    project.mkdir()
    (project / "project.json").write_text(settings)
    with pytest.raises(vnner.VnnerError, match=message), open_project(project):
        pass
    assert (project / "project.json").read_text() == settings
