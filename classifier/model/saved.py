"""A model as a file: an uncompressed npz archive of arrays and one JSON document. Nothing is pickled."""

from contextlib import suppress
from dataclasses import asdict, fields, is_dataclass
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np
import orjson
from scipy.sparse import csr_array

from classifier.evaluation.calibration import Calibration
from classifier.evaluation.figures import HeldOut
from classifier.examples import ClassifierError
from classifier.methods import method_class
from classifier.methods.base import State
from classifier.methods.linear import Linear
from classifier.methods.svm import Machines
from classifier.model.archive import Arrays, read_arrays, write_arrays
from classifier.model.base import Model
from classifier.model.explanation import Neighbours
from classifier.model.familiarity import Familiarity
from classifier.model.prediction import ScoringModel
from classifier.model.subject_model import SubjectModel
from classifier.model.unusual_texts import TextCheck
from classifier.model.witness import Witness
from classifier.sparse import from_arrays, to_arrays
from classifier.subjects.neighbours import SimilarRecords
from classifier.subjects.ranking import Rankers
from classifier.subjects.reading import SubjectReader
from classifier.subjects.records import Records
from classifier.subjects.thesaurus import Thesaurus

# 1 had neither a familiarity nor weights, 2 no held-out rankings and no model of subjects, and 3 could not be mapped.
FORMAT_VERSION = 4

_HELD_OUT_ARRAYS = ("keys", "confidence", "evidence", "fit", "disagreement", "weights", "ranked", "chances")


def save_model(model: Model, file: IO[bytes]) -> None:
    assert isinstance(model, SubjectModel | ScoringModel)
    arrays, own = _subject_parts(model) if isinstance(model, SubjectModel) else _scoring_parts(model)
    held = {name: getattr(model.held_out, name) for name in _HELD_OUT_ARRAYS}
    arrays |= {f"held_out/{name}": array for name, array in held.items() if array is not None}
    # Documents share few distinct sets of topics, so each set is written once.
    sets: dict[tuple[int, ...], int] = {}
    for name in ("true", "predicted"):
        numbers = [sets.setdefault(topics, len(sets)) for topics in getattr(model.held_out, name)]
        arrays[f"held_out/{name}"] = np.array(numbers, dtype=np.int32)
    head = {
        "format": FORMAT_VERSION,
        **{name: getattr(model, name) for name in ("language", "method", "options", "topics", "details")},
        "doubts": asdict(model.text_check),  # the key that stored models have
        "topic_sets": list(sets),
        **own,
    }
    encoded = orjson.dumps(head, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    write_arrays(file, {"head": np.frombuffer(encoded, dtype=np.uint8), **arrays})


def load_model(file: IO[bytes]) -> Model:
    try:
        arrays = read_arrays(file)
        head = orjson.loads(arrays["head"].tobytes())
        if head["format"] > FORMAT_VERSION:
            raise ClassifierError(
                "This model was saved by a newer version of Classmark. Upgrade Classmark, or train again."
            )
        return _model(head, arrays)
    except (BadZipFile, EOFError, IndexError, KeyError, TypeError, ValueError) as error:
        raise ClassifierError("The model's file is damaged. Train again to make a new one.") from error


def _scoring_parts(model: ScoringModel) -> tuple[Arrays, dict[str, Any]]:
    states = {"scorer": model.scorer.state()}
    if model.linear is not model.scorer:
        states["linear"] = model.linear.state()
    if witness := model.witness:
        values = {"calibration": asdict(witness.calibration), "knows": witness.knows}
        states["witness"] = State(witness.machines.arrays(), values)
    arrays = {f"{part}/{name}": array for part, s in states.items() for name, array in s.arrays.items()}
    return arrays | _packed("neighbours", model.neighbours), {
        "states": {part: state.values for part, state in states.items()},
        "calibration": asdict(model.calibration),
        "familiarity": model.familiarity and asdict(model.familiarity),
    }


def _subject_parts(model: SubjectModel) -> tuple[Arrays, dict[str, Any]]:
    arrays = {f"reader/{name}": array for name, array in model.reader.saved_words().items()}
    arrays |= _packed("thesaurus", model.reader.thesaurus) | _packed("records", model.neighbours.records)
    return arrays | _packed("rankers", model.rankers), {"reader": {}, "several": model.several}


def _model(head: dict[str, Any], arrays: Arrays) -> Model:
    topics, sets = tuple(head["topics"]), [tuple(topics) for topics in head["topic_sets"]]
    held = _under("held_out", arrays)
    true, predicted = ([sets[number] for number in held.pop(name).tolist()] for name in ("true", "predicted"))
    common = {
        **{name: head[name] for name in ("language", "method", "options", "details")},
        "topics": topics,
        "held_out": HeldOut(true=true, predicted=predicted, topics=topics, **held),
        "text_check": TextCheck(**head["doubts"]),
    }
    return (_subject_model if "reader" in head else _scoring_model)(head, arrays, common)


def _scoring_model(head: dict[str, Any], arrays: Arrays, common: dict[str, Any]) -> Model:
    scorer = method_class(head["method"])(head["language"], **head["options"])
    scorer.restore(State(_under("scorer", arrays), head["states"]["scorer"]))
    linear = Linear.beside(scorer)
    if linear is not scorer:
        linear.restore(State(_under("linear", arrays), head["states"]["linear"]))
    witness = None
    if values := head["states"].get("witness"):
        machines = Machines.from_arrays(_under("witness", arrays))
        witness = Witness(machines, Calibration(**values["calibration"]), values["knows"])
    return ScoringModel(
        **common,
        scorer=scorer,
        linear=linear,
        calibration=Calibration(**head["calibration"]),
        familiarity=Familiarity(**head["familiarity"]) if head.get("familiarity") else None,
        neighbours=_unpacked("neighbours", Neighbours, arrays),
        witness=witness,
    )


def _subject_model(head: dict[str, Any], arrays: Arrays, common: dict[str, Any]) -> Model:
    reader = SubjectReader(head["language"])
    reader.restore_words(_under("reader", arrays), head["reader"])
    reader.thesaurus = _unpacked("thesaurus", Thesaurus, arrays)
    records, rankers = _unpacked("records", Records, arrays), _unpacked("rankers", Rankers, arrays)
    return SubjectModel(
        **common, reader=reader, neighbours=SimilarRecords(records), rankers=rankers, several=head["several"]
    )


def _under(part: str, arrays: Arrays) -> Arrays:
    return {name.partition("/")[2]: array for name, array in arrays.items() if name.startswith(f"{part}/")}


def _packed(path: str, value: Any) -> Arrays:
    """An array, a sparse matrix, or a dataclass of such.

    A class lists in `also_stored` the cached properties that are too slow or too large for each process to work out.
    """
    if is_dataclass(value):
        names = [*(field.name for field in fields(value)), *getattr(value, "also_stored", ())]
        parts = (_packed(f"{path}/{name}", getattr(value, name)) for name in names)
        return {name: array for part in parts for name, array in part.items()}
    return to_arrays(path, value) if isinstance(value, csr_array) else {path: value}


def _unpacked(path: str, kind: Any, arrays: Arrays) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        value = kind(*(_unpacked(f"{path}/{field.name}", field.type, arrays) for field in fields(kind)))
        for name in getattr(kind, "also_stored", ()):
            with suppress(KeyError):  # a file before version 4 has none
                vars(value)[name] = _unpacked(f"{path}/{name}", None, arrays)
        return value
    return arrays[path] if path in arrays else from_arrays(path, arrays)
