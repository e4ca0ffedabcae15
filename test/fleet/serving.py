"""What the tests of `--serve` share. Every server is one that the test starts, on loopback."""

import gzip
import http.client
import re
import socket

from formats.files import FilesCase
from formats.pprof import fields_of, samples_in
from harness.process import finish, kill, start_piped

PATH = "/debug/pprof/profile"


class Served:
    """A profile that was fetched. Its times are in milliseconds."""

    def __init__(self, path):
        self.raw = gzip.decompress(path.read_bytes())
        self.fields = fields_of(self.raw)
        self.samples = list(samples_in(path)) if 2 in self.fields else []
        self.duration = self.fields[10][0] / 1e6

    def through(self, function=""):
        return sum(weight for frames, weight, _ in self.samples
                   if not function or any(frame.startswith(function + " ") for frame in frames)) / 1e6

    def type_in(self, message):
        return tuple(self.fields[6][fields_of(message)[field][0]].decode() for field in (1, 2))


class ServingCase(FilesCase):
    def serve(self, *command):
        self.server = start_piped(command, directory=self.scratch)
        self.addCleanup(finish, self.server)
        self.addCleanup(kill, self.server)
        notice = self.server.stderr.readline().decode()
        self.assertRegex(notice, rf"^Serving http://127.0.0.1:\d+{PATH}\n")
        self.port = int(re.search(r":(\d+)/", notice)[1])

    def connect(self, text=""):
        client = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        self.addCleanup(client.close)
        client.sendall(text.encode())
        return client

    def ask(self, seconds):
        return self.connect(f"GET {PATH}?seconds={seconds} HTTP/1.1\r\nHost: localhost\r\n\r\n")

    def reply_to(self, client):
        with http.client.HTTPResponse(client) as response:
            response.begin()
            return response.status, response.read()

    def profile_for(self, client):
        status, body = self.reply_to(client)
        self.assertEqual(status, 200, body)
        return Served(self.write("fetched.pb.gz", body))

    def fetch(self, seconds):
        return self.profile_for(self.ask(seconds))
