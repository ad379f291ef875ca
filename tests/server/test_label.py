"""`vnner label` as a command: what survives, what is refused, and what the model learns."""

import json
import shlex
import subprocess
import sys

import httpx2 as httpx
import psutil
import pytest

import vnner


class Labeller:
    """Makes the page's requests, and answers from the sample's own labels."""

    def __init__(self, address, data):
        base, token = address.split("#")
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx.Client(
            base_url=f"{base}api", headers=headers, trust_env=False, timeout=60
        )
        self.gold = {each.text: each.entities for each in vnner.read(data / "train.conll")}

    def next(self):
        return self.http.get("next?tab=1").json()

    def answer(self, count):
        """Returns the records as they were shown."""
        records = []
        for _ in range(count):
            records.append(record := self.next())
            spans = [entity.identity for entity in self.gold[record["text"]]]
            path = f"records/{record['id']}?version={record['version']}"
            self.http.put(path, json=spans).raise_for_status()
        return records

    def status(self):
        return self.http.get("status").json()


@pytest.fixture
def label(start_command, data, tmp_path):
    """Starts the command on the sample questions, under a key that it cannot guess."""
    rows = [{"sku": "A", "câu hỏi": each.text} for each in vnner.read(data / "train.conll")]
    (tmp_path / "pool.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    types = ",".join({e.label for d in vnner.read(data / "train.conll") for e in d.entities})
    arguments = [tmp_path / "pool.jsonl", "--types", types, "-o", tmp_path / "project"]
    arguments += ["--text-field", "câu hỏi"]
    return lambda *more: start_command("label", *arguments, "--no-browser", *more)


def saved_texts(project):
    return sorted(
        each.text for each in vnner.read([project / "labels.jsonl", project / "test.jsonl"])
    )


def test_the_model_learns_in_the_background_and_catches_up_at_the_end(
    label, data, tmp_path, wait_for
):
    project = tmp_path / "project"
    with label() as command:
        labeller = Labeller(command.address, data)
        assert not any(record["entities"] for record in labeller.answer(10))
        labeller.answer(20)
        wait_for(lambda: [p for p in labeller.status()["curve"] if p["labels"] >= 16])
        later = labeller.answer(8)
        assert any(record["entities"] for record in later)
        assert [record["entities"] for record in later if record["test"]] == [[]]
        assert "Traceback" not in command.interrupt()
    last = json.loads((project / "project.json").read_bytes())["curve"][-1]
    assert (last["labels"], last["test"]) == (31, 7)
    assert last["f1"] == vnner.evaluate(project / "test.jsonl", project / "model").micro.f1
    assert vnner.evaluate(data / "test.conll", project / "model").micro.f1 > 0.4


def test_answers_survive_a_kill_and_the_same_command_continues(label, data, tmp_path, wait_for):
    with label() as command:
        before = [record["text"] for record in Labeller(command.address, data).answer(7)]
        workers = psutil.Process(command.process.pid).children(recursive=True)
        command.process.kill()
    assert saved_texts(tmp_path / "project") == sorted(before)

    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert workers and wait_for(lambda: all(map(has_ended, workers)))
    with label() as command:
        assert command.printed == f"Open {command.address} to label. Ctrl-C stops.\n"
        after = [record["text"] for record in Labeller(command.address, data).answer(2)]
    assert saved_texts(tmp_path / "project") == sorted({*before, *after})
    assert len({*before, *after}) == 9


def test_a_second_process_and_other_websites_are_kept_out(label, data, tmp_path):
    with label() as command:
        with pytest.raises(vnner.DataError, match="another `vnner label`"):
            vnner.label(data / "train.conll", tmp_path / "project", browser=False)
        labeller = Labeller(command.address, data)
        refusals = {
            ("Authorization", ""): 401,
            ("Authorization", "Bearer guess"): 401,
            ("Origin", "https://other.example"): 403,
            ("Host", "other.example"): 403,
        }
        for header, status in refusals.items():
            assert labeller.http.get("next?tab=1", headers=[header]).status_code == status
        assert labeller.http.put("records/1?version=1", json=[" " * 1_000_000]).status_code == 413
        labeller.answer(1)
    assert len(list(vnner.read(tmp_path / "project" / "labels.jsonl"))) == 1


def test_rules_suggest_but_are_not_stored_and_the_closing_command_works(label, data, tmp_path):
    with label("--rules", data / "rules.csv") as command:
        assert any(record["entities"] for record in Labeller(command.address, data).answer(4))
        advice = command.interrupt().partition("To use the model: ")[2]
    assert vnner.load(tmp_path / "project" / "model").model.rules is None
    subprocess.run([sys.executable, "-m", *shlex.split(advice)], check=True)
    assert '"score"' in (tmp_path / "project" / "tagged.jsonl").read_text("utf-8")


def test_the_bundled_model_is_extended_without_forgetting(label, data, tmp_path):
    def found():
        text = "Bà Trần Thu Hà ở Cần Thơ, gọi 0900 000 123."
        return [
            entity.label for entity in vnner.load(tmp_path / "project" / "model")(text).entities
        ]

    with label("-m", "general") as command:
        assert found() == ["PER", "LOC", "PHONE"]
        Labeller(command.address, data).answer(9)
        command.interrupt()
    assert found()[1:] == ["LOC", "PHONE"]
    assert set(vnner.load(tmp_path / "project" / "model").labels) > set(vnner.load().labels)


@pytest.mark.parametrize(
    ("pool", "output", "options", "message"),
    [
        ("old/labels.jsonl", "old", {"review": True}, "overlaps the project's own files"),
        ("texts", "texts/project", {}, "overlaps the project's own files"),
        ("texts", "trained", {}, "holds other work"),
        ("texts", "new", {"types": "BRAND,B-SIZE"}, "cannot be a type"),
        ("texts", "new", {"types": "brand,BRAND"}, "Use that"),
        ("texts", "new", {"review": True, "model": "general"}, "Leave out -m"),
        ("empty.txt", "new", {}, "no text to label"),
    ],
)
def test_refusals_leave_the_files_as_they_were(
    tmp_path, monkeypatch, pool, output, options, message
):
    monkeypatch.chdir(tmp_path)
    files = {
        "old/labels.jsonl": '{"text": "Huế", "entities": []}\n',
        "texts/a.txt": "Huế\n",
        "trained/model/notes.txt": "mine",
        "empty.txt": "\n \n",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(vnner.VnnerError, match=message):
        vnner.label(pool, output, browser=False, ready=pytest.fail, **options)
    assert {name: (tmp_path / name).read_text("utf-8") for name in files} == files
