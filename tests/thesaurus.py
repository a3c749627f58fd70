"""A small, model-written thesaurus, and records that have some of its subjects."""

import random

from library.models import Topic
from library.services.promise import preferences
from tests.samples import add, file_everything, take, train

BRANCHES = {
    "Crops": "Wheat Barley Rice Maize Millet Cassava Cotton Lentils",
    "Animals": "Cattle Sheep Goats Camels Poultry Bees Horses Rabbits",
    "Waters": "Rivers Lakes Wells Canals Floods Dams Springs Marshes",
    "Trade": "Prices Tariffs Exports Credit Markets Subsidies Cartels Auctions",
}
COMMON_WORDS = "this is a report on the state of our country and what we know about it today"
BRANCH_OF = {name: branch for branch, names in BRANCHES.items() for name in names.split()}


def text_on(*names, seed=0):
    """Each seed orders the same words differently, so that no two texts are near-duplicates."""
    words = [f"{name.lower()}{ending}" for name in names for ending in ("", "ology", "craft")]
    words += COMMON_WORDS.split()
    return " ".join(random.Random(seed).sample(words, len(words)))


def records(count=160):
    draw = random.Random(0)
    drawn = [draw.sample(list(BRANCH_OF), 2) for _ in range(count)]
    return [
        {
            "title": f"Report {number}",
            "text": text_on(*names, seed=number),
            "language": "en",
            "topics": [f"{BRANCH_OF[name]} > {name}" for name in names],
        }
        for number, names in enumerate(drawn)
    ]


def indexed_library(given=None):
    """Its model, whose target is so high that all arrivals wait for review."""
    preferences.change(target_precision=0.999, spot_check_share=0)
    take(*(given or records()))
    file_everything()
    return train()


def arrival(*names):
    return add(title="A new report", text=text_on(*names), language="en")


def topic(name):
    return Topic.objects.get(name=name)
