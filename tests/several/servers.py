"""Git servers on loopback."""

import base64
import socketserver
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import not_on_windows

needs_a_daemon = not_on_windows("a socket is no standard input there")


@contextmanager
def _serving(server):
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield f"127.0.0.1:{server.server_address[1]}"
    finally:
        server.shutdown()
        thread.join()
        server.server_close()


@contextmanager
def git_daemon(folder):
    if subprocess.run(["git", "daemon", "-h"], capture_output=True).returncode != 129:
        pytest.skip("git has no daemon here")

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            command = ["git", "daemon", "--inetd", "--export-all", "--log-destination=none", f"--base-path={folder}"]
            subprocess.run(command, stdin=self.request, stdout=self.request, stderr=subprocess.DEVNULL)

    with _serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)) as host:
        yield f"git://{host}"


@contextmanager
def web_server(folder):
    """Serves plain files, to the user ann with the password s3cret."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] == "Basic " + base64.b64encode(b"ann:s3cret").decode():
                return super().do_GET()
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            return self.end_headers()

        def log_message(self, *message):
            pass

    with _serving(ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))) as host:
        yield host
