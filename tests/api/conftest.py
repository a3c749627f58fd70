import pytest
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from library.services.tokens import create_token


@pytest.fixture
def api(db):
    """A client with an administrator's token. It sends JSON unless told otherwise."""
    client = APIClient()
    client.default_format = "json"
    client.credentials(HTTP_AUTHORIZATION=f"Token {create_token(User.objects.create_superuser('tester'))}")
    return client
