"""What a librarian does with proposed topics. None of it gives a document a label."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from classifier.proposals.closeness import blend
from library.formats.record import Subject
from library.models import MAIN, Job, ProposalState, ProposedTopic, Topic, TypicalDocument
from library.services.base import jobs, locks
from library.services.base.errors import ChangedMeanwhile, LibraryError
from library.services.proposals import grouping
from library.services.topics.topic_editing import TopicFinder, check_lengths, save_topic
from library.services.topics.topic_tree import tidy

Item = TypeVar("Item")

# Of each topic. They are easier than the rest, so they prove nothing of a model, and more would only delay the proof.
FIRST_AT_THE_DESK = 3
_LOOKED_AT = 50  # of its most typical documents, for those that still wait


@dataclass(frozen=True)
class Accepted:
    topic: Topic
    is_new: bool


@transaction.atomic
def rename(names: Mapping[int, str]) -> None:
    for proposal in _locked(names):
        if not (name := tidy(names[proposal.pk])):
            raise LibraryError(_("A topic needs a name."))
        check_lengths(Topic(name=name))
        proposal.name, proposal.renamed = name, True
        proposal.save(update_fields=["name", "renamed"])


@transaction.atomic
def join(ids: Collection[int]) -> ProposedTopic:
    """The whole has a name that a person gave to one of them, or else that of the largest."""
    if len(set(ids)) < 2:
        raise LibraryError(_("Choose at least two proposals to join."))
    joined = _locked(ids)
    named = max(joined, key=lambda proposal: (proposal.renamed, proposal.size))
    whole = ProposedTopic.objects.create(
        scheme_id=named.scheme_id,
        language=named.language,
        name=named.name,
        renamed=named.renamed,
        keywords=_in_turn(proposal.keywords for proposal in joined),
        documents=_in_turn(proposal.documents for proposal in joined),
        size=sum(proposal.size for proposal in joined),
        terms=blend((proposal.terms, proposal.size) for proposal in joined),
    )
    parts = {part.pk for proposal in joined for part in proposal.parts.only("id") or [proposal]}
    ProposedTopic.objects.filter(pk__in=parts).update(state=ProposalState.JOINED, part_of=whole)
    ProposedTopic.objects.filter(pk__in=set(ids) - parts).delete()
    return whole


@transaction.atomic
def split(proposal_id: int, user: User | None = None) -> Job | None:
    """One that was joined falls back into its parts at once. Any other is divided in two by a job."""
    [proposal] = _locked([proposal_id])
    if proposal.parts.update(state=ProposalState.OPEN, part_of=None):
        proposal.delete()
        return None
    arguments = {"proposal": proposal.pk, "language": proposal.language, **jobs.scheme_argument(proposal.scheme_id)}
    return jobs.submit("split_proposal", arguments, user)


def run_splitting(run: jobs.Run, proposal: int, language: str, scheme_id: int = MAIN) -> dict[str, Any]:
    from classifier.proposals.proposing import split as halves_of

    still_open = ProposedTopic.objects.filter(pk=proposal, state=ProposalState.OPEN)
    if not (whole := still_open.first()):
        return {"proposals": []}
    if not (halves := halves_of(language, whole.documents, grouping.texts_of, run.progress)):
        message = _("“%(name)s” cannot be split: its documents are too few, or too much alike.")
        raise LibraryError(message % {"name": whole.name})
    # Among themselves, the halves' common terms counted for nothing. On the map they must count again.
    halves = [replace(half, terms=blend([(half.terms, 1), (whole.terms, 1)])) for half in halves]
    parts = [grouping.proposal_of(half, whole.size / len(whole.documents), language, scheme_id) for half in halves]
    with transaction.atomic():
        grouping.lock(language, scheme_id)
        stored = ProposedTopic.objects.bulk_create(parts) if still_open.delete()[0] else []
        return run.finish({"proposals": [half.pk for half in stored]})


@transaction.atomic
def drop(ids: Collection[int]) -> None:
    _locked(ids)
    ProposedTopic.objects.filter(pk__in=ids).update(state=ProposalState.DROPPED)


@transaction.atomic
def restore(ids: Collection[int]) -> None:
    _locked(ids, ProposalState.DROPPED)
    ProposedTopic.objects.filter(pk__in=ids).update(state=ProposalState.OPEN)


@transaction.atomic
def accept(ids: Collection[int]) -> list[Accepted]:
    """Make each a topic with its keywords as seed words. If a topic has its name already, that one gets them."""
    locks.take(locks.Lock.TOPIC_NAMES)
    proposals, by_topic = _locked(ids), defaultdict(list)
    accepted = [_accept(proposal) for proposal in proposals]
    for proposal, own in zip(proposals, accepted, strict=True):
        by_topic[own.topic].append(proposal.documents[:_LOOKED_AT])
    for topic, rankings in by_topic.items():
        _put_first(_in_turn(rankings), topic)
    return accepted


def _accept(proposal: ProposedTopic) -> Accepted:
    finder, named, language = TopicFinder(scheme_id=proposal.scheme_id), [Subject(proposal.name)], proposal.language
    is_new = finder.find(named, language) == [None]
    topic = Topic.objects.get(pk=finder.find_or_create(named, language)[0])
    topic.seed_words[language] = list(dict.fromkeys([*topic.seed_words.get(language, ()), *proposal.keywords]))
    save_topic(topic)
    proposal.parts.all().delete()
    # Only its documents' numbers are still needed, and nothing of a purged document may stay behind.
    proposal.state, proposal.topic = ProposalState.ACCEPTED, topic
    proposal.keywords, proposal.terms = [], {}
    proposal.save()
    return Accepted(topic, is_new)


def _put_first(first: Sequence[int], topic: Topic) -> None:
    waiting = set(grouping.waiting(topic.scheme_id).filter(pk__in=first).values_list("pk", flat=True))
    TypicalDocument.objects.bulk_create(
        [
            TypicalDocument(document_id=key, scheme_id=topic.scheme_id, topic=topic, rank=rank)
            for rank, key in enumerate([key for key in first if key in waiting][:FIRST_AT_THE_DESK])
        ],
        update_conflicts=True,
        unique_fields=["document", "scheme"],
        update_fields=["topic", "rank"],
    )


def _in_turn(rankings: Iterable[Sequence[Item]]) -> list[Item]:
    """The first of each, then the second of each, and so on."""
    return list(dict.fromkeys(item for rank in zip_longest(*rankings) for item in rank if item is not None))


def _locked(ids: Collection[int], state: ProposalState = ProposalState.OPEN) -> list[ProposedTopic]:
    """The largest first. Refuses unless all are still in that state."""
    chosen = ProposedTopic.objects.filter(pk__in=ids, state=state).order_by("-size", "id")
    places = set(chosen.values_list("language", "scheme"))
    if len(places) > 1:
        raise LibraryError(_("Choose proposals of one scheme and one language."))
    for place in places:
        grouping.lock(*place)
    if len(proposals := list(chosen)) < len(set(ids)):
        raise ChangedMeanwhile(_("The proposals have changed in the meantime. Look at them again."))
    return proposals
