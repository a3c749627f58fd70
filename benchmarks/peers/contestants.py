"""One contestant trains and classifies, in a process of its own. The peers' environment runs this file too.

Each reads raw records, and is timed from text to a saved model and from text to scores. Imports are not timed.
"""

import gc
import json
import re
import resource
import sys
import time
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

Records = list[dict[str, Any]]
Classify = Callable[[Records], list[list[str]]]
Train = Callable[[], Classify]
ANNIF_ANALYSERS = {"tr": "simplemma(tr)", "en": "snowball(english)", "vi": "simple(token_min_length=1)"}


def whole(record: dict[str, Any]) -> str:
    return f"{record['title']}\n{record['text']}"


def topics_of(records: Records) -> list[str]:
    return sorted({topic for record in records for topic in record["topics"]})


def is_multi_topic(records: Records) -> bool:
    return any(len(record["topics"]) > 1 for record in records)


def classmark(records: Records, folder: Path) -> Train:
    import sklearn.svm  # noqa: F401

    from classifier.examples import Example, Text
    from classifier.languages import detect_language
    from classifier.model.promise import find_policy
    from classifier.model.saved import save_model
    from classifier.training.trainer import train

    names = topics_of(records)
    # Loaded once a process, like Annif's analyser: otherwise the first odd text would pay for it while timed.
    detect_language("Two words", [])

    def fit() -> Classify:
        examples = [
            Example(key, Text(record["title"], record["text"]), tuple(map(names.index, record["topics"])))
            for key, record in enumerate(records)
        ]
        model = train(examples, records[0]["language"])
        model.held_out.evaluation()
        find_policy(model.held_out, 0.98)
        with (folder / "model").open("wb") as file:
            save_model(model, file)
        return lambda batch: [
            [names[topic] for topic in prediction.topics]
            for prediction in model.predict([Text(record["title"], record["text"]) for record in batch])
        ]

    return fit


def annif(backend: str, records: Records, folder: Path) -> Train:
    from annif.corpus import Document, DocumentList, SubjectSet
    from annif.registry import AnnifRegistry
    from annif.vocab import VocabFileTSV

    language, names = records[0]["language"], topics_of(records)
    (folder / "projects.cfg").write_text(
        f"[peer]\nname=Peer\nlanguage={language}\nbackend={backend}\nvocab=topics\nmin_df=2\n"
        f"analyzer={ANNIF_ANALYSERS[language]}\nngram={2 if language == 'vi' else 1}\n"
    )
    (folder / "topics.tsv").write_text("".join(f"<urn:topic:{n}>\t{name}\n" for n, name in enumerate(names)))
    project = AnnifRegistry(str(folder / "projects.cfg"), str(folder / "data"), False).get_project("peer")
    project.vocab.load_vocabulary(VocabFileTSV(str(folder / "topics.tsv"), language))
    project.analyzer.tokenize_words("Load the analyser's data.")
    several = is_multi_topic(records)

    def classify(batch: Records) -> list[list[str]]:
        results = project.suggest_corpus(DocumentList([Document(whole(record)) for record in batch]))
        ranked = [[(names[hit.subject_id], hit.score) for hit in hits] for hits in results]
        return [_choose(ranking, several) for ranking in ranked]

    def fit() -> Classify:
        documents = [Document(whole(item), SubjectSet(list(map(names.index, item["topics"])))) for item in records]
        project.train(DocumentList(documents), jobs=1)
        return classify

    return fit


def fasttext(records: Records, folder: Path) -> Train:
    from fasttext import train_supervised

    names, several = topics_of(records), is_multi_topic(records)

    def clean(record: dict[str, Any]) -> str:
        return " ".join(re.findall(r"\w+", unicodedata.normalize("NFC", whole(record)).lower()))

    def fit() -> Classify:
        with (folder / "train.txt").open("w") as file:
            for record in records:
                print(*(f"__label__{names.index(topic)}" for topic in record["topics"]), clean(record), file=file)
        # Small corpora need more passes for the same number of updates to have any effect.
        settings = {"wordNgrams": 2, "dim": 50, "epoch": 15 if len(records) > 20_000 else 50, "lr": 1.0}
        loss = "ova" if several else "softmax"
        model = train_supervised(str(folder / "train.txt"), **settings, loss=loss, thread=1, verbose=0)
        model.save_model(str(folder / "model"))

        def classify(batch: Records) -> list[list[str]]:
            labels, scores = model.predict([clean(record) for record in batch], k=5)
            found = ([names[int(label.removeprefix("__label__"))] for label in row] for row in labels)
            return [_choose(list(zip(*pair, strict=True)), several) for pair in zip(found, scores, strict=True)]

        return classify

    return fit


def mlp(records: Records, folder: Path) -> Train:
    """The bag-of-words recipe that paperless-ngx uses, without its stemming."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.neural_network import MLPClassifier
    from sklearn.preprocessing import MultiLabelBinarizer

    def fit() -> Classify:
        counter = CountVectorizer(ngram_range=(1, 2), min_df=0.01)
        counts, network = counter.fit_transform(map(whole, records)), MLPClassifier(tol=0.01, random_state=0)
        if not is_multi_topic(records):
            network.fit(counts, [record["topics"][0] for record in records])
            return lambda batch: [[topic] for topic in network.predict(counter.transform(map(whole, batch)))]
        columns = MultiLabelBinarizer()
        network.fit(counts, columns.fit_transform([record["topics"] for record in records]))
        return lambda batch: columns.inverse_transform(network.predict(counter.transform(map(whole, batch))))

    return fit


def _choose(ranking: list[tuple[str, float]], several: bool) -> list[str]:
    return [topic for place, (topic, score) in enumerate(ranking) if not place or (several and score >= 0.5)]


CONTESTANTS: dict[str, Callable[[Records, Path], Train]] = {
    "Classmark": classmark,
    "Annif svc": lambda records, folder: annif("svc", records, folder),
    "Annif omikuji": lambda records, folder: annif("omikuji", records, folder),
    "fastText": fasttext,
    "MLP": mlp,
}


def clocks() -> tuple[float, float]:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime, time.perf_counter()


def peak_mb() -> float:
    # Not `ru_maxrss`, which starts from the parent's peak.
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main(name: str, data: Path, folder: Path) -> None:
    training, test = (json.loads((data / f"{part}.json").read_text()) for part in ("train", "test"))
    fit = CONTESTANTS[name](training, folder)
    start = clocks()
    classify = fit()
    trained = clocks()
    classify(training[:32])  # some load their model at the first call
    gc.collect()  # what training left behind is no cost of classifying
    ready = clocks()
    predicted = [topics for first in range(0, len(test), 1000) for topics in classify(test[first : first + 1000])]
    end = clocks()
    result = {
        "predicted": predicted,
        "train_cpu": trained[0] - start[0],
        "train_wall": trained[1] - start[1],
        "classify_cpu": end[0] - ready[0],
        "classify_wall": end[1] - ready[1],
        "peak_mb": peak_mb(),
    }
    (folder / "result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
