"""Judging a model that learned broader classes in place of its documents' own."""

from dataclasses import replace

from classifier.examples import Example
from classifier.model.base import Model


def judged_by(model: Model, examples: list[Example], learned: list[Example]) -> Model:
    """Its figures and its promise rest on the labels that people gave, whatever it learned in their place."""
    given = {one.key: one.topics for one, lesson in zip(examples, learned, strict=True) if one.topics != lesson.topics}
    if not given:
        return model
    true = [given.get(key, own) for key, own in zip(model.held_out.keys.tolist(), model.held_out.true, strict=True)]
    return replace(model, held_out=replace(model.held_out, true=true))
