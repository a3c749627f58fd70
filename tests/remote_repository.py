"""An OAI-PMH repository that a test plays itself, on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit


def entry(number, title=None, more=""):
    header = f"<identifier>oai:localhost:{number}</identifier><datestamp>2026-01-01</datestamp></header>"
    if title is None:
        return f'<record><header status="deleted">{header}</record>'
    dc = f'<dc xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{title}</dc:title>{more}</dc>'
    return f"<record><header>{header}<metadata>{dc}</metadata></record>"


def response(inside, at="2026-05-04T10:00:00Z"):
    start = f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><responseDate>{at}</responseDate>'
    return f"{start}{inside}</OAI-PMH>".encode()


def page(*records, token="", **options):
    return response(
        f"<ListRecords>{''.join(records)}<resumptionToken>{token}</resumptionToken></ListRecords>", **options
    )


class Remote(BaseHTTPRequestHandler):
    """The server's `pages` are by token, "" first. A list gives its replies in turn, and repeats the last."""

    def do_GET(self):
        asked, server = dict(parse_qsl(urlsplit(self.path).query)), self.server
        reply = response(f"<Identify><repositoryName>A/B</repositoryName>{server.granularity}</Identify>")
        if asked["verb"] == "ListRecords":
            server.asked.append(asked)
            reply = server.pages[asked.get("resumptionToken", "")]
            if isinstance(reply, list):
                reply = reply.pop(0) if reply[1:] else reply[0]
        status, headers, body = (*reply, b"") if isinstance(reply, tuple) else (200, {}, reply)
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with HTTPServer(("127.0.0.1", 0), Remote) as server:
        server.url, server.asked, server.granularity = f"http://127.0.0.1:{server.server_port}/oai", [], ""
        server.pages = {"": page(entry(1, "Rain"), token="a&amp;b +"), "a&b +": page(entry(2, "Snow"))}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
