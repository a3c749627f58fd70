"""A tiny encoder, built in a folder as sentence-transformers would save it."""

import json
import re
from collections import defaultdict

import numpy as np
from safetensors.numpy import save_file

from tests import four_topics
from tests.samples import demo_records

WIDTH, POSITIONS = 32, 64
_MARKS = ["[UNK]", "[CLS]", "[SEP]"]


def model_folder(folder, meanings, seed=0, **config):
    """`meanings` are lists of words. The words of one list get the same vector, and other words mean nothing."""
    random = np.random.default_rng(seed)
    words = [*_MARKS, *(word for own in meanings for word in own)]
    directions = random.normal(size=(1 + len(meanings), WIDTH))
    weights = {
        "embeddings.word_embeddings.weight": directions.repeat([len(_MARKS), *map(len, meanings)], axis=0),
        "embeddings.position_embeddings.weight": random.normal(0, 0.01, (POSITIONS, WIDTH)),
        "embeddings.token_type_embeddings.weight": np.zeros((2, WIDTH)),
    }
    layer = "encoder.layer.0"
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights |= {f"{name}.LayerNorm.weight": np.ones(WIDTH), f"{name}.LayerNorm.bias": np.zeros(WIDTH)}
    attention = [f"attention.{name}" for name in ("self.query", "self.key", "self.value", "output.dense")]
    for name in (*attention, "intermediate.dense", "output.dense"):
        weights[f"{layer}.{name}.weight"] = random.normal(0, 0.02, (WIDTH, WIDTH))
        weights[f"{layer}.{name}.bias"] = np.zeros(WIDTH)
    sizes = {"hidden_size": WIDTH, "max_position_embeddings": POSITIONS, "vocab_size": len(words)}
    shape = {"num_hidden_layers": 1, "num_attention_heads": 2, "layer_norm_eps": 1e-12}
    files = {
        "config.json": {"model_type": "bert", "hidden_act": "gelu", **sizes, **shape, **config},
        "modules.json": [{"type": f"sentence_transformers.models.{step}"} for step in ("Transformer", "Pooling")],
        "sentence_bert_config.json": {"max_seq_length": POSITIONS},
        "1_Pooling/config.json": {"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": False},
        "tokenizer.json": {
            "version": "1.0",
            "added_tokens": [],
            "pre_tokenizer": {"type": "Whitespace"},
            "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
            "model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": {w: n for n, w in enumerate(words)}},
        },
    }
    (folder / "1_Pooling").mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    save_file({name: table.astype(np.float32) for name, table in weights.items()}, folder / "model.safetensors")
    return folder


def demo_model(folder, seed=0):
    """It knows the words that the demo's English and Turkish documents use under one topic only."""
    topics_of = defaultdict(set)
    for record in demo_records("en") + demo_records("tr"):
        for word in re.findall(r"\w+", f"{record['title']} {record['text']}"):
            topics_of[word].add(demo_topic(record))
    meanings = defaultdict(list)
    for word, topics in topics_of.items():
        if len(topics) == 1:
            meanings[min(topics)].append(word)
    return model_folder(folder, list(meanings.values()), seed)


def demo_topic(record):
    """The English name of a demo record's topic."""
    names = (topic.names for topic in four_topics.topics())
    return next(own["en"] for own in names if record["topics"][0] in own.values())
