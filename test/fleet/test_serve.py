"""`--serve`, on `lapse record` and on `lapse profile`."""

import os
import signal
import socket
import time
from pathlib import Path

from fleet.serving import PATH, ServingCase
from harness.case import BUSY
from harness.native import WITHOUT_PERF
from harness.process import LAPSE, finish, kill, start_piped
from record.recording import SUBJECT

ENDLESS = ["light"] * 1000


class EitherCommand:
    """`start` serves a program that stays busy in `self.hot`, and has a secret in its source or its arguments."""

    def test_a_profile_has_gos_types_and_only_its_own_time(self):
        self.start()
        time.sleep(0.7)
        for _ in range(2):
            profile = self.fetch(0.5)
            self.assertEqual([profile.type_in(kind) for kind in profile.fields[1]],
                             [("samples", "count"), ("cpu", "nanoseconds")])
            self.assertEqual((profile.type_in(profile.fields[11][0]), profile.fields[12]), (("cpu", "nanoseconds"), [10**6]))
            self.assertAlmostEqual(profile.fields[9][0] / 1e9, time.time(), delta=30)
            self.assertGreaterEqual(profile.duration, 499)
            self.assertLessEqual(profile.through(), profile.duration + 30)
            self.assertGreater(profile.through(self.hot), max(20, 0.7 * profile.through()))
            self.assertNotIn(b"hunter2", profile.raw)
            self.assertNotIn(1902, profile.fields)
            time.sleep(0.5)

    def test_overlapping_requests_each_get_all_of_their_time(self):
        self.start()
        longer = self.ask(1.5)
        time.sleep(0.3)
        inner = self.fetch(0.4)
        outer = self.profile_for(longer)
        self.assertGreaterEqual(inner.duration, 399)
        self.assertGreaterEqual(outer.duration, 1499)
        self.assertLess(inner.duration, outer.duration - 200)
        self.assertGreater(inner.through(self.hot), 20)
        self.assertGreater(outer.through(self.hot), inner.through(self.hot))
        self.assertLessEqual(outer.through(), outer.duration + 30)

    def test_a_client_that_leaves_gives_up_its_place(self):
        self.start()
        waiting = [self.ask(3000) for _ in range(8)]
        self.await_status(503)
        for client in waiting:
            client.close()
        self.await_status(200)

    def await_status(self, status):
        deadline = time.monotonic() + 60
        while self.reply_to(self.ask(0.01))[0] != status:
            self.assertLess(time.monotonic(), deadline)

    def test_a_port_that_is_taken_stops_the_program_from_running(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            for address, complaint in ((taken.getsockname()[1], "Address already in use"), ("70000", "0 to 65535"),
                                       ("localhost:", "expected PORT")):
                outcome = self.lapse(*self.printing(address), status=self.failure)
                self.assertIn(complaint, outcome.errors)
                self.assertEqual(outcome.output, "")


class Recorded(EitherCommand, ServingCase):
    hot, failure = "light", 125

    def start(self):
        secret = self.write("hunter2.txt", "")
        self.serve(LAPSE, "record", "--serve", "0", "--", "sh", "-c", f"{SUBJECT} {' '.join(ENDLESS)}; true", secret)

    def printing(self, address):
        return "record", f"--serve={address}", "--", "echo", "ran"

    def test_the_program_is_left_alone_between_requests(self):
        def stops():
            return Path(f"/proc/{program.pid}/status").read_text().split("\nvoluntary_ctxt_switches:")[1].split()[0]
        program = start_piped([SUBJECT, *ENDLESS])
        self.addCleanup(finish, program)
        self.addCleanup(kill, program)
        self.serve(*WITHOUT_PERF, LAPSE, "record", "--serve=127.0.0.1:0", "-p", program.pid)
        first = stops()
        self.assertGreater(self.fetch(0.3).through("light"), 20)
        time.sleep(0.3)
        second = stops()
        self.connect(f"GET {PATH}?sec")
        time.sleep(0.5)
        self.assertNotEqual(first, second)
        self.assertEqual(second, stops())
        os.kill(program.pid, signal.SIGKILL)
        self.assertEqual(finish(self.server).status, 0)

    def test_children_that_began_between_requests_count_from_the_request_on(self):
        self.serve(LAPSE, "record", "--serve=0", "--", "sh", "-c", f"read line; {SUBJECT} {' '.join(ENDLESS)}; true")
        self.assertEqual(self.fetch(0.1).through("light"), 0)
        self.server.stdin.write(b"\n")
        self.server.stdin.flush()
        time.sleep(1)
        profile = self.fetch(0.3)
        self.assertGreater(profile.through("light"), 20)
        self.assertLessEqual(profile.through(), profile.duration + 30)

    def test_the_programs_end_answers_a_request_and_keeps_its_status(self):
        self.serve(LAPSE, "record", "--serve=0", "--", "sh", "-c", f"read line; {SUBJECT} light; exit 7")
        client = self.ask(3000)
        self.fetch(0.01)
        outcome = finish(self.server, text="\n")
        self.assertEqual((outcome.status, outcome.errors), (7, ""))
        self.assertAlmostEqual(self.profile_for(client).through("light"), 200, delta=60)

    def test_bad_requests_are_refused_with_the_reason(self):
        self.start()
        for request, status, reason in ((f"GET {PATH}?seconds=3601", 400, b"at most 3600"),
                                        (f"GET {PATH}?seconds=soon", 400, b"at most 3600"),
                                        (f"GET {PATH}?seconds=-1", 400, b"above 0"), (f"POST {PATH}", 400, b"GET"),
                                        ("GET /debug/pprof/heap", 404, PATH.encode()),
                                        (f"GET {PATH}?{'x' * 17000}", 414, b"")):
            reply = self.reply_to(self.connect(request + " HTTP/1.1\r\nHost: localhost\r\n\r\n"))
            self.assertEqual(reply[0], status, request[:50])
            self.assertIn(reason, reply[1])

    def test_connections_past_the_limit_are_closed_at_once(self):
        self.start()
        idle = [self.connect() for _ in range(32)]
        self.assertEqual(self.connect().recv(1), b"")
        idle[0].sendall(f"GET {PATH}?seconds=0.1 HTTP/1.0\r\n\r\n".encode())
        self.assertEqual(self.reply_to(idle[0])[0], 200)

    def test_options_that_would_leak_or_be_ignored_are_refused(self):
        for option in ("--arguments", "--source", "--output=run.pb.gz"):
            self.assertIn("--serve cannot", self.lapse("record", "--serve=0", option, "true", status=2).errors)


class Hosted(EitherCommand, ServingCase):
    hot, failure = "busy", 2

    def start(self):
        self.serve(LAPSE, "profile", "--serve=0", self.program(BUSY + "busy(600) # hunter2"), "hunter2")

    def printing(self, address):
        return "profile", f"--serve={address}", self.program('print("ran")')

    def test_the_sampler_runs_only_for_a_request_and_the_end_answers_it(self):
        text = BUSY + "while readline() != \"\"; println(Profile.is_running()); flush(stdout); end; busy(0.2); exit(7)"
        self.serve(LAPSE, "profile", "--serve=0", self.program(text))

        def is_running():
            self.server.stdin.write(b"?\n")
            self.server.stdin.flush()
            return self.server.stdout.readline()
        self.fetch(0.01)
        self.assertEqual(is_running(), b"false\n")
        client = self.ask(3000)
        self.fetch(0.01)
        self.assertEqual(is_running(), b"true\n")
        outcome = finish(self.server, text="\n")
        self.assertEqual((outcome.status, outcome.errors), (7, ""))
        self.assertGreater(self.profile_for(client).through("busy"), 0)

    def test_a_signal_that_ends_the_program_answers_a_request(self):
        self.start()
        client = self.ask(3000)
        self.fetch(0.3)
        self.server.send_signal(signal.SIGTERM)
        self.assertGreater(self.profile_for(client).through("busy"), 20)
        self.assertEqual(finish(self.server).status, -signal.SIGTERM)

    def test_the_programs_own_regions_neither_end_a_request_nor_change_its_mode(self):
        pause = "(println(); flush(stdout); readline())"
        text = BUSY + f"@profile_walltime {pause}\nProfile.Allocs.@profile {pause}\nbusy(0.3)"
        self.serve(LAPSE, "profile", "--serve=0", self.program(text))
        self.server.stdout.readline()
        self.assertEqual(self.reply_to(self.ask(0.1))[0], 503)
        self.server.stdin.write(b"\n")
        self.server.stdin.flush()
        self.server.stdout.readline()
        client = self.ask(3000)
        self.fetch(0.01)
        self.assertEqual(finish(self.server, text="\n").status, 0)
        self.assertGreater(self.profile_for(client).through("busy"), 20)

    def test_a_forked_child_does_not_keep_the_port(self):
        self.serve(LAPSE, "profile", "--serve=0", self.program("ccall(:fork, Cint, ()) == 0 && (println(); flush(stdout); sleep(600))"))
        self.server.stdout.readline()
        self.server.wait()
        socket.create_server(("127.0.0.1", self.port)).close()
