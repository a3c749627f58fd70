"""A model as a file: an uncompressed npz archive of arrays and one JSON document. Nothing is pickled."""

from dataclasses import asdict
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np
import orjson
from numpy.typing import NDArray

from classifier.evaluation.calibration import Calibration
from classifier.evaluation.figures import HeldOut
from classifier.examples import ClassifierError
from classifier.methods import method_class
from classifier.methods.base import Method, State
from classifier.methods.linear import Linear
from classifier.model.explanation import Neighbours
from classifier.model.familiarity import Familiarity
from classifier.model.prediction import Model
from classifier.model.unusual_texts import TextCheck
from classifier.sparse import from_arrays, to_arrays

FORMAT_VERSION = 3  # 1 had neither a familiarity nor weights, and 2 no held-out rankings

Arrays = dict[str, NDArray[Any]]
_HELD_OUT_ARRAYS = ("keys", "confidence", "evidence", "fit", "disagreement", "weights", "ranked", "chances")


def save_model(model: Model, file: IO[bytes]) -> None:
    states = {"scorer": model.scorer.state()}
    if model.linear is not model.scorer:
        states["linear"] = model.linear.state()
    arrays = {f"{part}/{name}": array for part, s in states.items() for name, array in s.arrays.items()}
    held = {name: getattr(model.held_out, name) for name in _HELD_OUT_ARRAYS}
    arrays |= {f"held_out/{name}": array for name, array in held.items() if array is not None}
    arrays |= {"neighbours/keys": model.neighbours.keys, "neighbours/weights": model.neighbours.weights}
    arrays |= to_arrays("neighbours/postings", model.neighbours.postings)
    # Documents share few distinct sets of topics, so each set is written once.
    sets: dict[tuple[int, ...], int] = {}
    for name in ("true", "predicted"):
        numbers = [sets.setdefault(topics, len(sets)) for topics in getattr(model.held_out, name)]
        arrays[f"held_out/{name}"] = np.array(numbers, dtype=np.int32)
    head = {
        "format": FORMAT_VERSION,
        **{name: getattr(model, name) for name in ("language", "method", "options", "topics", "details")},
        "states": {part: state.values for part, state in states.items()},
        "calibration": asdict(model.calibration),
        "doubts": asdict(model.text_check),  # the key that stored models have
        "familiarity": model.familiarity and asdict(model.familiarity),
        "topic_sets": list(sets),
    }
    encoded = orjson.dumps(head, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    np.savez(file, allow_pickle=False, head=np.frombuffer(encoded, dtype=np.uint8), **arrays)


def load_model(file: IO[bytes]) -> Model:
    try:
        with np.load(file, allow_pickle=False) as archive:
            head = orjson.loads(archive["head"].tobytes())
            if head["format"] > FORMAT_VERSION:
                raise ClassifierError(
                    "This model was saved by a newer version of Classmark. Upgrade Classmark, or train again."
                )
            return _model(head, dict(archive))
    except (BadZipFile, EOFError, IndexError, KeyError, TypeError, ValueError) as error:
        raise ClassifierError("The model's file is damaged. Train again to make a new one.") from error


def _model(head: dict[str, Any], arrays: Arrays) -> Model:
    def under(part: str) -> Arrays:
        return {name.partition("/")[2]: array for name, array in arrays.items() if name.startswith(f"{part}/")}

    def restore(method: Method, part: str) -> None:
        method.restore(State(under(part), head["states"][part]))

    scorer = method_class(head["method"])(head["language"], **head["options"])
    restore(scorer, "scorer")
    linear = Linear.beside(scorer)
    if linear is not scorer:
        restore(linear, "linear")
    topics, sets = tuple(head["topics"]), [tuple(topics) for topics in head["topic_sets"]]
    held, near = under("held_out"), under("neighbours")
    true, predicted = ([sets[number] for number in held.pop(name).tolist()] for name in ("true", "predicted"))
    return Model(
        language=head["language"],
        method=head["method"],
        options=head["options"],
        topics=topics,
        details=head["details"],
        held_out=HeldOut(true=true, predicted=predicted, topics=topics, **held),
        scorer=scorer,
        linear=linear,
        calibration=Calibration(**head["calibration"]),
        text_check=TextCheck(**head["doubts"]),
        familiarity=Familiarity(**head["familiarity"]) if head.get("familiarity") else None,
        neighbours=Neighbours(near["keys"], near["weights"], from_arrays("postings", near)),
    )
