"""`vnner serve`, through real HTTP requests to the command."""

import json
import socket
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import httpx2 as httpx
import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

import vnner
from vnner.server.guards import MAX_BODY_BYTES, Guards

TEXTS = [
    "Bà Trần Thu Hà sống ở Cần Thơ.",
    unicodedata.normalize("NFD", "😀 Chị Diễm ở Huế, gọi 0900 000 123."),
    "",
    "Nửa biểu tượng \ud83d ở Huế",
    "Anh Minh đến Đà Nẵng. " * 100,
]


@pytest.fixture(scope="module")
def address(start_command):
    with start_command("serve", "--port", 0) as command:
        yield command.address


@pytest.fixture
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


@pytest.mark.parametrize(("route", "command"), [("entities", "predict"), ("mask", "mask")])
def test_answers_are_the_records_that_the_command_writes(client, tmp_path, route, command):
    expected = []
    for text in TEXTS:
        (tmp_path / "in.jsonl").write_text(json.dumps({"text": text}) + "\n")
        getattr(vnner, command)(tmp_path / "in.jsonl", output=tmp_path / "out.jsonl")
        expected.append(json.loads((tmp_path / "out.jsonl").read_bytes()))
    assert expected[0] != {"text": TEXTS[0], "entities": []} and expected[0] != {"text": TEXTS[0]}

    def post(**body):
        return client.post(route, content=json.dumps(body)).json()

    assert [post(text=text) for text in TEXTS] == post(texts=TEXTS) == expected
    assert post(texts=[]) == []


def test_simultaneous_requests_get_their_own_answers(client):
    texts = [f"Đơn {number} giao cho chị Lan ở Huế." for number in range(200)]
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda text: client.post("entities", json={"text": text}).json(), texts)
    assert list(answers) == [document.to_dict() for document in vnner.load().tag_many(texts)]


def test_health_names_the_model(client):
    health = client.get("health").json()
    assert (health["model"], health["types"]) == ("general", list(vnner.load().labels))


def test_openapi_describes_requests_and_answers(client):
    description = client.get("openapi.json").json()
    assert set(description["paths"]) == {"/entities", "/mask", "/health"}
    body = description["paths"]["/mask"]["post"]["requestBody"]["content"]["application/json"]
    assert set(body["schema"]["properties"]) == {"text", "texts"}
    record = description["components"]["schemas"]["TaggedText"]["properties"]
    entity = record["entities"]["items"]["properties"]
    assert list(entity) == list(vnner.Entity._fields)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"Hue", "not valid JSON"),
        (b'{"text": "\xff"}', "not valid JSON"),
        pytest.param(b"[" * 100_000, "not valid JSON", id="deep"),
        pytest.param(json.dumps({"texts": [""] * 10_001}), "at most 10000", id="many"),
        (b"", 'either "text" or "texts"'),
        (b'["Hue"]', 'either "text" or "texts"'),
        (b'{"content": "Hue"}', 'either "text" or "texts"'),
        (b"{}", 'either "text" or "texts"'),
        (b'{"text": "a", "texts": []}', 'either "text" or "texts"'),
        (b'{"texts": ["a", 5]}', "texts.1"),
        (b'{"text": "a", "min_score": 0.5}', "min_score"),
    ],
)
def test_a_bad_request_gets_one_clear_message(client, body, message):
    response = client.post("entities", content=body)
    assert response.status_code == 422
    assert message in response.json()["detail"]


def test_other_websites_are_refused(client, address):
    def status(**headers):
        return client.post("mask", json={"text": "Huế"}, headers=headers).status_code

    port = client.base_url.port
    assert status(Origin=address.rstrip("/")) == status(Host=f"localhost:{port}") == 200
    for origin in ("https://other.example", "null", f"http://127.0.0.1:{port + 1}"):
        assert status(Origin=origin) == 403
    assert status(Host=f"other.example:{port}", Origin=f"http://other.example:{port}") == 403
    assert status(Host="localhost.other.example") == 403


def test_a_server_that_is_shared_answers_to_any_name_but_not_to_other_websites():
    shared = Guards(PlainTextResponse("ok"), "0.0.0.0", None)
    client = TestClient(shared, "http://ner.example")
    assert client.get("/").status_code == 200
    assert client.get("/", headers={"Origin": "http://other.example"}).status_code == 403


def test_the_size_of_a_request_is_limited_with_or_without_a_length(client):
    def body(size):
        return b'{"text": "' + b" " * (size - 12) + b'"}'

    for wrap in (bytes, lambda content: iter([content])):
        assert client.post("entities", content=wrap(body(MAX_BODY_BYTES))).status_code == 200
        assert client.post("entities", content=wrap(body(MAX_BODY_BYTES + 1))).status_code == 413


def test_models_rules_and_types_are_those_of_predict(start_command, model_folder, data):
    options = ["-m", model_folder, "--also", "general", "--rules", data / "rules.csv"]
    with start_command("serve", "--port", 0, *options, "--types", "DOCUMENT,PER") as command:
        body = {"text": "Chị Trần Thu Hà ở Huế xin bảng điểm."}
        answer = httpx.post(
            f"{command.address}entities", json=body, trust_env=False, timeout=60
        ).json()
        assert [entity["text"] for entity in answer["entities"]] == ["Trần Thu Hà", "bảng điểm"]
        with socket.create_connection(("127.0.0.1", httpx.URL(command.address).port)) as dropped:
            dropped.sendall(b"POST /mask HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert command.interrupt() == ""


def test_values_and_personal_types_never_mix_two_texts(start_command):
    texts = ["Bà Trần Thu Hà gọi 0900 000 123 từ tỉnh Lào Cai.", "Chị Hà đã đến."]
    with start_command("serve", "--port", 0, "--values", "--types", "personal") as command:
        tagged, masked = (
            httpx.post(
                command.address + route, json={"texts": texts}, trust_env=False, timeout=60
            ).json()
            for route in ("entities", "mask")
        )
    values = [[entity["value"] for entity in record["entities"]] for record in tagged]
    assert values == [["Trần Thu Hà", "+84900000123"], ["Hà"]]
    assert masked == [
        {"text": "Bà [PER_1] gọi [PHONE_1] từ tỉnh Lào Cai."},
        {"text": "Chị [PER_1] đã đến."},
    ]


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(vnner.UsageError, match=f"{port}.*--port"):
            vnner.serve(port=port)


def test_the_page_tags_and_masks_what_is_typed(address, open_page):
    page = open_page(address)
    page.wait_for(lambda: "Trần Thu Hà" in page.texts("#tagged mark"))
    page.find("#input").clear()
    page.find("#input").send_keys("<img src=x> Chị Lan ở Huế.")
    page.wait_for(lambda: page.text("#masked") == "<img src=x> Chị [PER_1] ở [LOC_1].")
    assert page.texts("#tagged mark") == ["Lan", "Huế"]
    assert page.texts("main img") == []
