"""Off-topic and unreadable documents, day one, the order of review, and doubtful labels.

python -m benchmarks.trust [--quick] [PART...]
"""

import argparse
import random
import string
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import mean

import numpy as np

from benchmarks import corpora
from benchmarks.corpora import Corpus
from benchmarks.tables import percent, print_table
from classifier.evaluation.figures import evaluate
from classifier.examples import Example, Text
from classifier.model.base import Model
from classifier.model.promise import find_policy
from classifier.training.trainer import train

Table = Iterator[list[object]]

# Model-written from the topics' names alone, in the order of the topics' ids: a name, then seed words.
SEEDS = {
    "ttc3600": """ekonomi, piyasa, dolar, faiz, şirket; kültür sanat, film, konser, sergi, tiyatro;
        sağlık, hastalık, tedavi, doktor, hasta; siyaset, parti, seçim, meclis, başbakan;
        spor, futbol, maç, takım, lig; teknoloji, internet, telefon, bilgisayar, yazılım""",
    "vntc10": """chính trị xã hội, quốc hội, chính phủ, ủy ban, giao thông; đời sống, gia đình, tình yêu,
        vợ chồng, con cái; khoa học, nghiên cứu, phát hiện, vũ trụ, loài; kinh doanh, doanh nghiệp, thị trường,
        ngân hàng, xuất khẩu; pháp luật, công an, tòa án, bị cáo, điều tra; sức khỏe, bệnh, bác sĩ, điều trị,
        thuốc; thế giới, tổng thống, quân đội, ngoại giao, khủng bố; thể thao, bóng đá, cầu thủ, trận đấu,
        vô địch; văn hóa, phim, ca sĩ, âm nhạc, nghệ sĩ; vi tính, phần mềm, máy tính, internet, virus""",
    "reuters-r8": """acquisitions, merger, takeover, stake, acquire; crude, oil, barrel, OPEC, petroleum;
        earnings, profit, net, dividend, loss; grain, wheat, corn, harvest, crop; interest, rate, prime,
        discount, lending; foreign exchange, currency, dollar, yen, intervention; shipping, port, vessel,
        cargo, tanker; trade, tariff, deficit, exports, imports""",
}
OTHER_FIELDS = {
    "reuters-r8": ("tib", "dergipark-en"),
    "reuters-r90": ("tib", "dergipark-en"),
    "ttc3600": ("dergipark-tr",),
    "vntc10": ("phapdien",),
}


def accuracy(model: Model, examples: Sequence[Example]) -> float:
    predictions = model.predict([example.text for example in examples])
    return evaluate([e.topics for e in examples], [p.topics for p in predictions]).accuracy


def draw(corpus: Corpus, each: int, seed: int) -> tuple[list[Example], list[Example]]:
    """A few examples of each topic, and the rest."""
    taken: Counter[tuple[int, ...]] = Counter()
    few: list[Example] = []
    rest: list[Example] = []
    for example in random.Random(seed).sample(corpus.train, len(corpus.train)):
        taken[example.topics] += 1
        (few if taken[example.topics] <= each else rest).append(example)
    return few, rest


def off_topic(every: int) -> Table:
    """Each topic of ttc3600 is left out of training in turn, and its test documents then arrive."""
    yield ["Topic left out", "Its documents archived", "The other test documents archived"]
    corpus, shares = corpora.load("ttc3600", every), []
    for topic, name in enumerate(corpus.topics):
        model = train([example for example in corpus.train if topic not in example.topics], "tr")
        policy = find_policy(model.held_out, 0.98)
        missing = [example.text for example in corpus.test if topic in example.topics]
        others = [example.text for example in corpus.test if topic not in example.topics]
        shares.append([mean(not policy.reason(p) for p in model.predict(texts)) for texts in (missing, others)])
        yield [name, *map(percent, shares[-1])]
    yield ["mean", *map(percent, np.mean(shares, axis=0))]


def other_fields(every: int) -> Table:
    """The share of another field's test documents that a news library archives."""
    yield ["Library", "Arrivals", "Whole", "First 12 words of the text", "First 12 words, with the title"]
    for name, others in OTHER_FIELDS.items():
        corpus = corpora.load(name, every, test=None)
        model = train(corpus.train, corpus.language)
        policy = find_policy(model.held_out, 0.98)
        for other in others:
            whole = [Text(record["title"], record["text"]) for record in corpora.records(other, "test", every)]
            cut = ([_opening(text.body) for text in whole], [_opening(f"{text.title} {text.body}") for text in whole])
            shares = [mean(not policy.reason(p) for p in model.predict(texts)) for texts in (whole, *cut)]
            yield [name, other, *map(percent, shares)]


def _opening(text: str) -> Text:
    return Text("", " ".join(text.split()[:12]))


def unreadable(every: int) -> Table:
    """The share of spoiled test documents that get the right reason for review."""
    yield [
        "Model",
        "Another language",
        "Wrong encoding",
        "Random letters",
        "Sound texts given either reason",
        "Spoiled texts archived",
    ]
    loaded = [corpora.load(name, every * (10 if name == "vntc10" else 1)) for name in SEEDS]
    letters = random.Random(0)
    for corpus in loaded:
        model = train(corpus.train, corpus.language)
        own = [example.text for example in corpus.test[:2000]]
        foreign = [example.text for other in loaded if other is not corpus for example in other.test[:200]]
        accented = [text for text in own[:200] if not text.body.isascii()]
        misread = [Text("", text.body.encode().decode("cp1252", "replace")) for text in accented]
        policy = find_policy(model.held_out, 0.98)
        alphabet = string.ascii_lowercase + " " * 5
        noise = [Text("", "".join(letters.choices(alphabet, k=1000))) for _ in range(200)]

        def share(texts: list[Text], *problems: str, model: Model = model) -> str:
            return percent(mean(p.problem in problems for p in model.predict(texts)) if texts else None)

        yield [
            corpus.name,
            share(foreign, "wrong_language"),
            share(misread, "garbled"),
            share(noise, "garbled"),
            share(own, "garbled", "wrong_language"),
            percent(mean(not policy.reason(p) for p in model.predict(foreign + misread + noise))),
        ]


def day_one(every: int) -> Table:
    """Accuracy on the test part. With five labels a topic it is the mean of five draws."""
    yield ["Corpus", "Names", "Names and 4 seed words", "5 labels alone", "5 labels, the rest unlabelled"]
    for name, written in SEEDS.items():
        corpus = corpora.load(name, every)
        test = corpus.test[:: 1 + len(corpus.test) // 10_000]
        seeds = [[word.strip() for word in words.split(",")] for words in written.split(";")]
        texts = [example.text for example in corpus.train]
        seeded = [
            accuracy(train([], corpus.language, unlabelled=texts, seeds={t: w[:n] for t, w in enumerate(seeds)}), test)
            for n in (1, 5)
        ]
        draws = [draw(corpus, 5, seed) for seed in range(5)]
        alone = mean(accuracy(train(few, corpus.language), test) for few, _ in draws)
        helped = mean(
            accuracy(train(few, corpus.language, unlabelled=[e.text for e in rest]), test) for few, rest in draws
        )
        yield [name, *map(percent, (*seeded, alone, helped))]


def review_order(every: int) -> Table:
    """From five labels a topic, in batches of 25: the reviews that it takes to match 500 in random order."""
    yield ["Corpus", "Accuracy, 500 at random", "Accuracy, 500 by worth", "Reviews by worth to match", "Saved"]
    for name in SEEDS:
        corpus = corpora.load(name, every * (20 if name == "vntc10" else 1))
        at_random, by_worth = [], []
        for seed in range(3):
            known, waiting = draw(corpus, 5, seed)
            at_random.append(accuracy(train(known + waiting[:500], corpus.language), corpus.test))
            curve = []
            for _ in range(21):
                model = train(known, corpus.language, folds=2)
                curve.append(accuracy(model, corpus.test))
                worth = [prediction.worth for prediction in model.predict([e.text for e in waiting])]
                waiting = [waiting[row] for row in np.argsort(worth)[::-1]]
                known, waiting = known + waiting[:25], waiting[25:]
            by_worth.append(curve)
        curve = np.mean(by_worth, axis=0).tolist()
        needed = next((25 * step for step, value in enumerate(curve) if value >= mean(at_random)), None)
        saved = None if needed is None else 1 - needed / 500
        yield [name, percent(mean(at_random)), percent(curve[-1]), needed or "-", percent(saved, 0)]


def doubtful_labels(every: int) -> Table:
    """5% of the training labels are changed to another topic at random."""
    yield ["Corpus", "Planted", "Found in the top 5%"]
    for name in SEEDS:
        corpus, chance = corpora.load(name, every, test=None), random.Random(0)
        examples = list({example.text: example for example in corpus.train}.values())
        planted = set()
        for row in chance.sample(range(len(examples)), len(examples) // 20):
            wrong = chance.choice([t for t in range(len(corpus.topics)) if t not in examples[row].topics])
            examples[row] = replace(examples[row], topics=(wrong,))
            planted.add(examples[row].key)
        listed = train(examples, corpus.language).held_out.doubtful(len(planted))
        yield [name, f"{len(planted):,}", percent(sum(label.key in planted for label in listed) / len(planted))]


PARTS: dict[str, Callable[[int], Table]] = {
    part.__name__: part for part in (off_topic, other_fields, unreadable, day_one, review_order, doubtful_labels)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--quick", action="store_true", help="use every fourth document")
    arguments = parser.parse_args()
    for name in arguments.parts:
        rows = PARTS[name](4 if arguments.quick else 1)
        print_table(PARTS[name].__doc__ or name, list(map(str, next(rows))), rows)


if __name__ == "__main__":
    main()
