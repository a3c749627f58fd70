"""What a model learns where a scheme's labels are long class numbers, most of them used once."""

from dataclasses import replace

from classifier.examples import Example
from classifier.hierarchy import rolled_up
from library.models import Kind
from library.services.documents.scheme_kind import kind_of
from library.services.topics.decimal_style import style_of
from library.services.topics.schemes import scheme_with_id
from library.services.trained.training_material import Material


def lessons(examples: list[Example], material: Material, scheme_id: int) -> tuple[list[Example], Material]:
    """The examples under classes that can be learned, and the material without the names of those that cannot."""
    scheme, tree = scheme_with_id(scheme_id), material.tree
    if not (scheme.shallowest_level or style_of(scheme, tree)) or kind_of(scheme) != Kind.CLASSES:
        return examples, material
    learned = rolled_up(examples, tree.live_lineage)
    given_up = material.labels.keys() - {topic for example in learned for topic in example.topics}
    return learned, replace(material, names={key: own for key, own in material.names.items() if key not in given_up})
