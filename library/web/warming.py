"""Loading, ahead of time, what the pages of a large library need, so that no visitor waits for it."""

from contextlib import suppress
from functools import cache
from importlib import import_module
from itertools import product
from pathlib import Path

from django.conf import settings
from django.template import engines
from django.template.loader import get_template

from classifier.examples import ClassifierError
from library.models import TrainedModel
from library.services.documents import census, keyword_holders
from library.services.search import search_segments, topic_counts
from library.services.search.search_subjects import Subjects
from library.services.topics.decimal_style import style_of
from library.services.topics.schemes import all_schemes
from library.services.topics.topic_search import topics_like
from library.services.topics.topic_tree import TopicTree, current_tree
from library.services.trained import model_files


def warm_up() -> None:
    """Each part is kept up to date from then on, so a call costs little unless much has changed."""
    _load_code()
    census.current()
    search_segments.current()
    Subjects().languages()
    for scheme in all_schemes():
        _index(tree := current_tree(scheme.pk))
        style_of(scheme, tree)
        topic_counts.of_all(scheme.pk)
    models = TrainedModel.objects.filter(active=True).order_by("scheme", "id")
    for trained in models.only("scheme", "language", "active", "file")[: model_files.MOST_LOADED]:
        with suppress(ClassifierError):
            model_files.load(trained)
    keyword_holders.current()


@cache
def _load_code() -> None:
    """Commands start sooner because these are loaded on first use, but a server should have them ready."""
    for module in ("networkx", "scipy.optimize"):
        import_module(module)
    for folder, ours in product(engines["django"].template_dirs, ("catalogue", "library")):
        for file in Path(folder, ours).rglob("*.html"):
            get_template(file.relative_to(folder).as_posix())


def _index(tree: TopicTree) -> None:
    """A tree makes each of its indexes when it is first used."""
    tree.find("no such topic")
    tree.narrower(0)
    tree.with_merged(0)
    tree.barred()
    tree.has_levels()
    for language, _name in settings.LANGUAGES:
        topics_like("", tree, language, 1)
