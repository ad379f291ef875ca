"""`unmask` puts the text back through the same writers, escaped as each format needs."""

import json

import pytest

import vnner

FIRM = 'A&B <"Sao" Mai>'
FILES = {
    "a.html": '<p title="{attribute}">Lan ở {text}</p><script>a = "Nguyễn Văn An"</script>',
    "a.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Lan>Chào {text}\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\nLan ở {plain}\n",
    "a.json": '{{"text": "Lan ở {json} và Huế", "label": [[25, 28, "LOC"]]}}',
}


@pytest.fixture
def there_and_back(tmp_path):
    def run(file):
        rules, key = tmp_path / "rules.csv", tmp_path / "key.csv"
        quoted = FIRM.replace('"', '""')
        rules.write_text(f'phrase,type\n"{quoted}",ORG\nLan,PER\nHuế,LOC\n', "utf-8")
        masked, restored = (tmp_path / f"{step}{file.suffix}" for step in ("masked", "restored"))
        vnner.mask(file, output=masked, rules=rules, key=key)
        vnner.unmask(masked, key=key, output=restored)
        return masked, restored

    return run


@pytest.mark.parametrize("name", FILES)
def test_a_file_comes_back_byte_for_byte(there_and_back, tmp_path, name):
    content = FILES[name].format(
        plain=FIRM,
        json=json.dumps(FIRM)[1:-1],
        attribute="A&amp;B &lt;&quot;Sao&quot; Mai&gt;",
        text='A&amp;B &lt;"Sao" Mai&gt;',
    )
    (file := tmp_path / name).write_bytes(content.encode())
    masked, restored = there_and_back(file)
    assert not [word for word in ("Lan", "Sao", "Nguyễn") if word in masked.read_text("utf-8")]
    assert restored.read_bytes().decode() == content


def test_an_e_mail_and_the_names_of_a_folder_come_back(there_and_back, tmp_path):
    (folder := tmp_path / "in").mkdir()
    mail = "From: Lan <lan.tran@vidu.example>\nSubject: Hồ sơ của Lan\n\nChị Lan ở Huế.\n"
    (folder / "Hồ sơ của Lan.eml").write_text(mail, "utf-8")
    masked, restored = there_and_back(folder)
    assert [file.name for file in masked.iterdir()] == ["Hồ sơ của [PER_1].eml"]
    texts = [each.text for each in vnner.read(restored / "Hồ sơ của Lan.eml", "input")]
    assert texts == ["Lan", "lan.tran@vidu.example", "Hồ sơ của Lan", "Chị Lan ở Huế."]
