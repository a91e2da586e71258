"""What Python keeps between the model host's calls."""

import numpy as np
import pytest

from mstensor.bridge import models
from tests.ms_builder import Builder


@pytest.fixture(autouse=True)
def nothing_kept(monkeypatch):
    monkeypatch.setattr(models, "_kept", {})


def file_of(depth, dtype=np.float32):
    builder = Builder()
    x = builder.input(np.zeros((1, depth), np.float32))
    builder.output("MatMulFusion", x, np.ones((depth, 128), dtype))
    return np.frombuffer(builder.to_bytes(), np.uint8)


def shape_of(plan):
    return plan["inputs"][0].shape


def test_two_callers_that_share_a_python_get_their_own_plans():
    assert not (models.begin("a") or models.begin("b"))
    assert shape_of(models.plan("a", None, file_of(128))) == (1, 128)
    assert shape_of(models.plan("b", None, file_of(256))) == (1, 256)


def test_a_file_may_come_in_pieces():
    models.begin("a")
    for piece in np.array_split(file_of(128), 3):
        models.receive(piece)
    assert shape_of(models.plan("a", None, None)) == (1, 128)


def test_the_last_two_files_that_were_resized_or_decoded_are_kept():
    models.plan("oldest", [[2, 128]], file_of(128))
    models.plan("resized", [[2, 128]], file_of(128))
    models.plan("decoded", None, file_of(256, np.float16))
    models.plan("plain", None, file_of(128))
    kept = list(filter(models.begin, ["oldest", "resized", "decoded", "plain"]))
    assert kept == ["resized", "decoded"]
    assert shape_of(models.plan("resized", [[3, 128]], None)) == (3, 128)
