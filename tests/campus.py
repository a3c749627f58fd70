"""An OpenID Connect provider on loopback, on Authlib's server, which a test can also make misbehave.

It insists on a registered client, its secret and its redirect address, on a nonce, and on PKCE.
"""

import secrets
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

import flask
import requests
from authlib.integrations.flask_oauth2 import AuthorizationServer
from authlib.oauth2 import rfc6749
from authlib.oauth2.rfc7636 import CodeChallenge
from authlib.oidc.core import OpenIDCode, UserInfo
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey
from werkzeug.serving import make_server

GROUPS = {"READERS": "students, alumni", "LIBRARIANS": "library", "ADMINISTRATORS": "systems"}
FORM = """<title>Campus</title><link rel="icon" href="data:,"><form method="post">
<input name="sub" aria-label="Who"><button>Allow</button><button name="action" value="deny">Deny</button></form>"""


@dataclass
class Client(rfc6749.ClientMixin):
    id: str
    secret: str
    redirect_uri: str
    auth_method: str

    def get_client_id(self):
        return self.id

    def get_allowed_scope(self, scope):
        return scope

    def check_client_secret(self, client_secret):
        return client_secret == self.secret

    def check_redirect_uri(self, redirect_uri):
        return redirect_uri == self.redirect_uri

    def check_endpoint_auth_method(self, method, endpoint):
        return method == self.auth_method

    def check_grant_type(self, grant_type):
        return grant_type == "authorization_code"

    def check_response_type(self, response_type):
        return response_type == "code"


class Code(rfc6749.AuthorizationCodeMixin):
    def __init__(self, code, subject, asked):
        self.code, self.subject, self._asked = code, subject, asked
        self.code_challenge, self.code_challenge_method = asked["code_challenge"], asked["code_challenge_method"]

    def get_redirect_uri(self):
        return self._asked["redirect_uri"]

    def get_scope(self):
        return self._asked["scope"]

    def get_nonce(self):
        return self._asked["nonce"]

    def get_auth_time(self):
        return None

    get_acr = get_amr = get_auth_time


class Grant(rfc6749.AuthorizationCodeGrant):
    def save_authorization_code(self, code, request):
        self.server.codes[code] = Code(code, request.user, flask.request.args)

    def query_authorization_code(self, code, client):
        return self.server.codes.get(code)

    def delete_authorization_code(self, authorization_code):
        del self.server.codes[authorization_code.code]

    def authenticate_user(self, authorization_code):
        return authorization_code.subject


class IDTokens(OpenIDCode):
    def exists_nonce(self, nonce, request):
        return False

    def get_client_claims(self, client):
        return {"iss": self.server.url}

    def generate_user_info(self, user, scope, claims):
        return UserInfo(self.server.people[user])


class FormJustSent(rfc6749.AuthorizationSessionMixin):
    def get_user(self):
        return flask.request.form.get("sub", "nobody")

    def get_interaction_time(self, request, interaction):
        return time.time()

    def is_interaction_done(self, request, interaction):
        return True


class Provider(AuthorizationServer):
    def __init__(self):
        self.clients, self.people, self.codes, self._subjects = {}, {}, {}, {}
        self._keys = KeySet([RSAKey.generate_key(2048)])
        app = flask.Flask(__name__)
        super().__init__(app, self.clients.get, self._keep_token, lambda: self._keys)
        self.register_grant(Grant, [IDTokens(require_nonce=True), CodeChallenge()])
        app.before_request(lambda: self.instead.get(flask.request.path, lambda: None)())
        app.add_url_rule("/.well-known/openid-configuration", "discovery", self._discovery)
        app.add_url_rule("/authorize", "authorize", self._authorize, methods=["GET", "POST"])
        app.add_url_rule("/token", "token", self._token, methods=["POST"])
        app.add_url_rule("/jwks", "jwks", lambda: self._keys.as_dict(private=False))
        app.add_url_rule(
            "/userinfo", "userinfo", lambda: self.people[self._subjects[flask.request.authorization.token]]
        )
        self.listener = make_server("127.0.0.1", 0, app, threaded=True)
        self.url = f"http://127.0.0.1:{self.listener.server_port}"
        self.behave()

    def behave(self):
        self.instead = {}  # by path, a function whose result, if it has one, is the reply
        self.metadata = {}
        self.id_token = {}  # claims to replace; None removes one
        self.signing_key = None

    def register(self, library, auth_method="client_secret_basic"):
        """The environment of a library at that address."""
        client = Client(secrets.token_hex(4), secrets.token_hex(16), f"{library}/admin/campus/callback/", auth_method)
        self.clients[client.id] = client
        values = {"ISSUER": self.url, "CLIENT_ID": client.id, "CLIENT_SECRET": client.secret, **GROUPS}
        return {f"CLASSMARK_OIDC_{name}": value for name, value in values.items()}

    def knows(self, subject, **claims):
        self.people[subject] = {"sub": subject, **claims}

    def answer(self, url, **form):
        """Fill in its login form. Returns the address to which it sends the browser back."""
        return requests.post(url, form, allow_redirects=False).headers["Location"]

    def _keep_token(self, token, request):
        self._subjects[token["access_token"]] = request.user

    def _discovery(self):
        paths = {"authorization_endpoint": "authorize", "token_endpoint": "token", "userinfo_endpoint": "userinfo"}
        addresses = {name: f"{self.url}/{path}" for name, path in {**paths, "jwks_uri": "jwks"}.items()}
        return {"issuer": self.url, **addresses, **self.metadata}

    def _authorize(self):
        grant = self.get_consent_grant(session=FormJustSent())
        if flask.request.method == "GET":
            return FORM
        return self.create_authorization_response(grant=grant, grant_user=flask.request.form.get("sub") or None)

    def _token(self):
        reply = self.create_token_response()
        if "id_token" not in reply.json or not (self.id_token or self.signing_key):
            return reply
        token = jwt.decode(reply.json["id_token"], self._keys)
        claims = {name: value for name, value in (token.claims | self.id_token).items() if value is not None}
        return reply.json | {"id_token": jwt.encode(token.header, claims, self.signing_key or self._keys)}


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


@contextmanager
def running_provider():
    provider = Provider()
    threading.Thread(target=provider.listener.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield provider
    finally:
        provider.listener.shutdown()
        provider.listener.server_close()
