"""A folder as an S3 bucket on loopback, behind a slow link that keeps count, mounted by rclone."""

import contextlib
import http.client
import os
import re
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.program import is_mounted, wait_until

LOOPBACK = "127.0.0.1"
LATENCY = 0.03  # seconds, for each request
PIECE = 1 << 16
BYTES_PER_SECOND = 100e6


class Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def relay(self):
        link = self.server
        time.sleep(LATENCY)
        with contextlib.closing(http.client.HTTPConnection(LOOPBACK, link.upstream)) as upstream:
            upstream.request(self.command, self.path, headers=self.headers)
            response = upstream.getresponse()
            is_data = self.command == "GET" and ".parquet" in self.path.partition("?")[0]
            link.requests += is_data
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                if name.lower() != "transfer-encoding":
                    self.send_header(name, value)
            self.send_header("Connection", "close")
            self.end_headers()
            with contextlib.suppress(ConnectionError):  # rclone hangs up when it seeks
                while piece := response.read(PIECE):
                    self.wfile.write(piece)
                    link.bytes += is_data * len(piece)
                    time.sleep(len(piece) / BYTES_PER_SECOND)

    do_GET = do_HEAD = relay


class Link(ThreadingHTTPServer):
    """`requests` and `bytes` count what was fetched of Parquet files."""

    def __init__(self, upstream):
        super().__init__((LOOPBACK, 0), Relay)
        self.upstream, self.requests, self.bytes = upstream, 0, 0

    def server_bind(self):
        """Leaves out HTTPServer's look-up of its own name."""
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, PIECE)
        self.socket.bind(self.server_address)


@contextlib.contextmanager
def rclone(*arguments, log, **settings):
    """Runs it with no configuration or credentials of the user's."""
    environment = {"PATH": os.environ["PATH"], "RCLONE_CONFIG": os.devnull, "HOME": str(log.parent)}
    environment |= {f"RCLONE_S3_{name.upper()}": value for name, value in settings.items()}
    with log.open("wb") as errors:
        process = subprocess.Popen(["rclone", *arguments], env=environment, stderr=errors)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


@contextlib.contextmanager
def serve(folder, log):
    """Each folder inside `folder` is a bucket."""
    with rclone("serve", "s3", folder, f"--addr={LOOPBACK}:0", log=log):
        port = wait_until(lambda: re.search(rf"{LOOPBACK}:(\d+)", log.read_text()), 20)[1]
        with Link(int(port)) as link:
            threading.Thread(target=link.serve_forever, args=[0.01], daemon=True).start()
            yield link
            link.shutdown()


@contextlib.contextmanager
def mount_bucket(link, bucket, path, flags):
    path.mkdir(exist_ok=True)
    endpoint = f"http://{LOOPBACK}:{link.socket.getsockname()[1]}"
    settings = {"provider": "Rclone", "endpoint": endpoint, "env_auth": "false"}
    log = path.with_suffix(".log")
    with rclone("mount", f":s3:{bucket}", path, *flags, log=log, **settings) as process:
        wait_until(lambda: is_mounted(path) or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        yield path
