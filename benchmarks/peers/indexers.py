"""One indexer trains on a catalogue and ranks subjects, in a process of its own. The peers' environment runs it too.

Each is timed from raw records to a saved model, and from raw records to rankings. Loading a vocabulary is not timed.
"""

import gc
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Records = list[dict[str, Any]]
Rank = Callable[[Records], list[list[tuple[str, float]]]]
Train = Callable[[], Rank]
RANKED = 50
MLLM_RECORDS = 3000  # it gains nothing from more
# Bonsai with pairs of words, as Annif's makers ran it on this catalogue.
OMIKUJI = "backend=omikuji\nngram=2\nmin_df=2\ncluster_balanced=False\ncluster_k=100\nmax_depth=3"


def classmark(records: Records, data: Path, folder: Path) -> Train:
    import sklearn.neural_network  # noqa: F401

    from classifier.examples import Concept, Example, Text
    from classifier.languages import detect_language
    from classifier.model.promise import Terms, find_policy
    from classifier.model.saved import save_model
    from classifier.training.trainer import train

    known = json.loads((data / "concepts.json").read_text())
    concepts = [Concept(topic, *map(tuple, rest)) for topic, *rest in known["concepts"]]
    uris, ids = known["uris"], {uri: number for number, uri in enumerate(known["uris"])}
    detect_language("Two words", [])  # loaded once a process, like Annif's analyser

    def fit() -> Rank:
        examples = [
            Example(key, Text(record["title"], record["text"]), tuple(ids[uri] for uri in record["topics"]))
            for key, record in enumerate(records)
        ]
        model = train(examples, "en", concepts=concepts, subjects=known["subjects"])
        model.held_out.evaluation()
        find_policy(model.held_out, 0.8, Terms(subjects=known["subjects"]))
        with (folder / "model").open("wb") as file:
            save_model(model, file)
        return lambda batch: [
            [(uris[topic], chance) for topic, chance in prediction.ranking]
            for prediction in model.predict([Text(record["title"], record["text"]) for record in batch], 15)
        ]

    return fit


def annif(settings: str, records: Records, data: Path, folder: Path) -> Train:
    from annif.corpus import Document, DocumentList, SubjectSet
    from annif.registry import AnnifRegistry
    from annif.vocab import VocabFileSKOS, VocabFileTSV

    (folder / "projects.cfg").write_text(
        f"[peer]\nname=Peer\nlanguage=en\nvocab=topics\nanalyzer=snowball(english)\nlimit={RANKED}\n{settings}\n"
    )
    project = AnnifRegistry(str(folder / "projects.cfg"), str(folder / "data"), False).get_project("peer")
    skos = data / "vocabulary.rdf"
    project.vocab.load_vocabulary(
        VocabFileSKOS(str(skos)) if skos.exists() else VocabFileTSV(str(data / "vocabulary.tsv"), "en")
    )
    project.analyzer.tokenize_words("Load the analyser's data.")
    subjects = project.subjects

    def document(record: dict[str, Any]) -> Any:
        known = [number for number in map(subjects.by_uri, record["topics"]) if number is not None]
        return Document(f"{record['title']}\n{record['text']}", SubjectSet(known))

    def rank(batch: Records) -> list[list[tuple[str, float]]]:
        results = project.suggest_corpus(DocumentList([document({**record, "topics": []}) for record in batch]))
        return [[(subjects[hit.subject_id].uri, float(hit.score)) for hit in hits] for hits in results]

    def fit() -> Rank:
        project.train(DocumentList(list(map(document, records))), jobs=1)
        return rank

    return fit


INDEXERS: dict[str, Callable[[Records, Path, Path], Train]] = {
    "Classmark": classmark,
    "Classmark, no records": lambda _, *places: classmark([], *places),
    "Annif Omikuji": lambda records, *places: annif(OMIKUJI, records, *places),
    "Annif MLLM": lambda records, *places: annif("backend=mllm", records[:: 1 + len(records) // MLLM_RECORDS], *places),
}


def main(name: str, data: Path, folder: Path) -> None:
    sys.path.append(str(Path(__file__).parent))  # the peers' environment does not have this package
    from contestants import clocks, peak_mb

    training, test = (json.loads((data / f"{part}.json").read_text()) for part in ("train", "test"))
    fit = INDEXERS[name](training, data, folder)
    start = clocks()[0]
    rank = fit()
    trained = clocks()[0]
    rank(training[:2])  # some load their model at the first call
    gc.collect()
    ready = clocks()[0]
    rankings = rank(test)
    rate = len(test) / (clocks()[0] - ready)
    result = {"rankings": rankings, "train_cpu": trained - start, "rate": rate, "peak_mb": peak_mb()}
    (folder / "result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
