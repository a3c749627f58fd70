import random

import pytest

from library.models import Document, Keywords, Topic
from library.services.documents import census, keyword_holders
from tests.samples import add

KEYS = ["ışık", "gölge", "ánh sáng", "light", "never used"]


@pytest.mark.django_db(transaction=True)  # only what is committed is remembered
@pytest.mark.parametrize("most_recent", [6, 1000])
def test_what_a_process_remembers_follows_every_change(monkeypatch, most_recent):
    monkeypatch.setattr(keyword_holders, "_MOST_RECENT", most_recent)
    monkeypatch.setattr(keyword_holders, "_READ_AT_ONCE", 3)
    draw, topics = random.Random(1), [Topic.objects.create(name=name, key=name).pk for name in "abc"]
    ids = [add(text=f"Text {number}.").pk for number in range(5)]
    for step in range(40):
        if step % 8 == 7:
            Document.objects.filter(pk=ids.pop(0)).delete()
            ids.append(add(text=f"A later text {step}.").pk)
        key, keys = draw.choice(ids), draw.choices(KEYS[:-1], k=draw.randrange(4))
        Keywords.objects.update_or_create(pk=key, defaults={"keys": keys, "texts": keys})
        Document.objects.filter(pk=draw.choice(ids)).update(topics=draw.sample(topics, draw.randrange(3)))

        known = census.current()
        mask = known.where()
        mask[ids[0]] = False
        found = keyword_holders.current().among(KEYS, mask).toarray()
        for row, wanted in zip(found, KEYS, strict=True):
            holders = Keywords.objects.filter(keys__contains=[wanted]).exclude(pk=ids[0]).order_by("pk")
            assert row.nonzero()[0].repeat(row[row > 0].astype(int)).tolist() == [one.pk for one in holders]

        values = known.count_by_topic(mask).astype(float) + 1
        sums = known.sum_by_document(values)
        assert sums[ids].tolist() == [values[Document.objects.get(pk=own).topics].sum() for own in ids]
