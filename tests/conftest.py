import signal
from pathlib import Path

import pytest
from hypothesis import settings

import vnner

# A background job inherits a deaf ear for Ctrl-C, and would pass it on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    return Path(__file__).parent.parent / "data"


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory, data):
    """A small model of the sample questions."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    settings = {"epochs": 10, "hidden_size": 32, "word_size": 32, "learning_rate": 0.02}
    vnner.train(data / "train.conll", folder, dev=data / "dev.conll", threads=1, **settings)
    return folder


@pytest.fixture(scope="session")
def tagger(model_folder):
    return vnner.load(model_folder)
