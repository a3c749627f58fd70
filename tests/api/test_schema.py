"""Requests generated from the OpenAPI file meet no server error, and no reply that it does not describe."""

import os
from io import StringIO

import hypothesis
import pytest
import schemathesis
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client
from django.test.client import FakePayload
from drf_spectacular.generators import SchemaGenerator
from hypothesis import strategies
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from library.machine.broker import Queue
from library.models import Comparison, Document, DoubtfulLabel, Import, Job, SpotCheck, Topic, TrainedModel
from library.services.accounts import tokens
from library.services.base import jobs
from library.services.documents import keywords
from library.services.harvesting import client
from library.services.promise import preferences
from library.services.training import comparisons
from tests.importing import lines, run_import
from tests.samples import add, demo_records, trained_library

EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", 8))  # for each operation
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


def test_the_file_is_valid_and_generated_without_a_warning():
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=(written := StringIO()))
    assert "Refused401" in written.getvalue()


def fill_the_library():
    """Returns the ids that exist under each part of the API, so that not every generated request is a 404."""
    trained_library()
    preferences.change(spot_check_share=1)
    run_import("new.jsonl", lines(*demo_records(labelled=False), {"title": ""}))
    add(file=("broken.pdf", b"%PDF-1.4"))
    comparisons.start(language="en", methods=["linear"], preprocessings=[], options={}, folds=2, user=None)
    jobs.run_next_job(Queue.TRAINING)
    confirmed = Document.objects.confirmed().first()
    DoubtfulLabel.objects.get_or_create(
        document=confirmed, defaults={"topics": confirmed.topics, "suggested": [], "strength": 1}
    )
    keywords.find_pending_keywords()
    parts = {"documents": Document, "imports": Import, "topics": Topic, "jobs": Job, "comparisons": Comparison}
    parts |= {
        "models": TrainedModel,
        "evaluations": TrainedModel,
        "spot_checks": SpotCheck,
        "doubtful_labels": DoubtfulLabel,
    }
    return {
        part: [getattr(row, "document_id", row.pk) for row in model.objects.order_by("-pk")[:20]]
        for part, model in parts.items()
    }


def application_with(token):
    """Django's test client keeps the test's transaction, and each request is rolled back."""
    handler = Client().handler

    def application(environ, start_response):
        environ["wsgi.input"] = FakePayload(environ["wsgi.input"].read())
        with transaction.atomic():
            reply = handler({**environ, "HTTP_AUTHORIZATION": f"Token {token}"})
            body = reply.getvalue()
            connection.check_constraints()
            transaction.set_rollback(True)
        start_response(f"{reply.status_code} {reply.reason_phrase}", list(reply.items()))
        return [body]

    return application


def replies_to(operation, application, known):
    """Valid and invalid requests, most of them about something that exists."""
    cases = strategies.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode])
    replies = []

    @hypothesis.settings(
        max_examples=EXAMPLES, suppress_health_check=list(hypothesis.HealthCheck), phases=[hypothesis.Phase.generate]
    )
    @hypothesis.given(cases, strategies.integers(0, 4), strategies.randoms())
    def send(case, chance, random):
        for name in case.path_parameters or {} if chance < 4 else ():
            case.path_parameters[name] = "en" if name == "language" else random.choice(known or [1])
        replies.append((case, case.call(app=application)))

    send()
    return replies


@pytest.mark.slow
@pytest.mark.django_db
def test_generated_requests_get_the_replies_that_the_file_describes(monkeypatch):
    # No generated address may be contacted.
    monkeypatch.setattr(client.Client, "_fetch", lambda self, url: b"<html/>")
    ids = fill_the_library()
    application = application_with(tokens.create_token(User.objects.create_superuser("tester")))
    schema = schemathesis.openapi.from_dict(SchemaGenerator().get_schema(public=True))
    schema.app = application
    failures, succeeded = {}, set()
    for operation in (result.ok() for result in schema.get_all_operations()):
        for case, reply in replies_to(operation, application, ids.get(operation.path.split("/")[3])):
            if reply.status_code < 300:
                succeeded.add(operation.label)
            try:
                case.validate_response(reply, checks=CHECKS)
            except BaseExceptionGroup as found:
                failures[operation.label] = f"{found.exceptions[0]}\n{case.as_curl_command()[:600]}"
    if failures:
        pytest.fail("\n\n".join(f"{label}: {failure}" for label, failure in failures.items()))
    assert len(succeeded) > 30
