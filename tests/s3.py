"""An S3 server that fails as real ones do: moto, behind a proxy on loopback that refuses requests or breaks replies."""

import http.client
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.servers import s3_bucket


@dataclass
class Troubles:
    error: tuple[int, str] | None = None  # the answer to everything
    denied: set[str] = field(default_factory=set)  # rights, such as "ListBucket", and names of files
    cut_after: int | None = None  # how many bytes of each download arrive
    cuts: int = 0


class _Proxy(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def relay(self):
        troubles, key = self.server.troubles, urlsplit(self.path).path.removeprefix("/library").lstrip("/")
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        right = {"PUT": "PutObject", "DELETE": "DeleteObject"}.get(self.command, "GetObject" if key else "ListBucket")
        if troubles.error or {right, key} & troubles.denied:
            return self.refuse(*troubles.error or (403, "AccessDenied"))
        with closing(http.client.HTTPConnection(self.server.behind)) as moto:
            moto.request(
                self.command, self.path, sent, {name: value for name, value in self.headers.items() if name != "Expect"}
            )
            reply = moto.getresponse()
            body = reply.read()
        if reply.status == 404 and "ListBucket" in troubles.denied:  # as S3 does, so as not to reveal what exists
            return self.refuse(403, "AccessDenied")
        if right == "GetObject" and reply.status < 300 and troubles.cut_after is not None:
            troubles.cuts += len(body) > troubles.cut_after
            body = body[: troubles.cut_after]
        self.answer(reply.status, reply.getheaders(), body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def refuse(self, status, code):
        body = f"<Error><Code>{code}</Code></Error>".encode()
        self.answer(status, [("Content-Length", len(body))], b"" if self.command == "HEAD" else body)

    def answer(self, status, headers, body):
        self.send_response_only(status)
        for name, value in [*headers, ("Connection", "close")]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def unreliable_bucket():
    """Yields what `s3_bucket` does, with `troubles` to set, `mend()` to end them, and `archive(name)`."""
    with s3_bucket() as bucket, ThreadingHTTPServer(("127.0.0.1", 0), _Proxy) as proxy:
        proxy.behind = urlsplit(bucket.settings["CLASSMARK_S3_ENDPOINT"]).netloc
        proxy.troubles = bucket.troubles = Troubles()
        bucket.mend = bucket.troubles.__init__
        bucket.archive = lambda name: bucket.client.copy_object(
            Bucket="library", Key=name, CopySource=f"library/{name}", StorageClass="GLACIER"
        )
        bucket.settings["CLASSMARK_S3_ENDPOINT"] = f"http://127.0.0.1:{proxy.server_port}"
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield bucket
        finally:
            proxy.shutdown()
