"""A program on a pseudo-terminal, with someone at its keyboard."""

import os
import pty
import re
import select
import subprocess
import termios
import time

from harness import process

ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z@]|\r")
WAIT_SECONDS = 60
# A session's leader takes the first terminal that it opens as its own, and so gets Ctrl-C as a signal.
ATTACH = ["sh", "-c", 'exec "$@" <>"$0" >&0 2>&0']


class Terminal:
    def __init__(self, command, environment=None, columns=100):
        self.keyboard, self.device = pty.openpty()
        termios.tcsetwinsize(self.device, (40, columns))
        self.unread = b""
        self.process = process.start([*ATTACH, os.ttyname(self.device), *command], stdin=subprocess.DEVNULL,
                                     environment={"TERM": "xterm", **(environment or {})})

    def close(self):
        if self.process.poll() is None:
            process.kill(self.process)
            self.process.wait()
        os.close(self.keyboard)
        os.close(self.device)

    def take_output(self, seconds):
        if select.select([self.keyboard], [], [], seconds)[0]:
            self.unread += os.read(self.keyboard, 65536)

    def type(self, keys):
        """Takes the echo as it goes, since a program whose output is full reads no more."""
        data = keys.encode() if isinstance(keys, str) else keys
        for start in range(0, len(data), 256):
            os.write(self.keyboard, data[start:start + 256])
            self.take_output(0)

    def read_until(self, text):
        """What is printed up to the end of the text, less carriage returns and escape sequences."""
        deadline = time.monotonic() + WAIT_SECONDS * process.patience
        while (found := self.unread.find(text.encode())) < 0:
            ended, before = self.process.poll() is not None, len(self.unread)
            self.take_output(0.1)
            if time.monotonic() > deadline or (ended and len(self.unread) == before):
                raise AssertionError(f"{text!r} never came; there was only:\n{process.decode(self.unread)!r}")
        end = found + len(text.encode())
        shown, self.unread = self.unread[:end], self.unread[end:]
        return ESCAPE_SEQUENCE.sub("", process.decode(shown))

    def is_in_line_mode(self):
        return bool(termios.tcgetattr(self.device)[3] & termios.ICANON)

    def wait(self):
        return self.process.wait(WAIT_SECONDS * process.patience)
