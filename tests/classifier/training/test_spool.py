import tracemalloc
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.examples import Text
from classifier.training import spool
from classifier.training.spool import Spool
from classifier.training.trainer import train
from tests.classifier.collection import collection


@pytest.fixture(autouse=True, scope="module")
def little_memory():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spool, "_IN_MEMORY", 10)
        yield


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("aş图\r\n\x00\ud800", max_size=12)))
def test_texts_come_back_as_they_were_also_between_writes(bodies):
    room, kept = Spool(), []
    for count, body in enumerate(bodies, 1):
        kept.append(room.keep(Text("Title", body)))
        assert [(text.title, text.body) for text in kept] == [("Title", body) for body in bodies[:count]]


def test_texts_past_the_allowance_take_no_memory():
    room = Spool()
    tracemalloc.start()
    kept = [room.keep(Text("", str(number) * 1_000_000)) for number in range(10)]
    held, _peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 1_000_000
    assert kept[7].body == "7" * 1_000_000


def test_spooled_texts_train_the_same_model():
    examples, room = collection({1: 20, 2: 20}, share=0.1), Spool()
    spooled = [replace(example, text=room.keep(example.text)) for example in examples]
    del room
    assert train(spooled, "en").held_out.confidence.tolist() == train(examples, "en").held_out.confidence.tolist()
