"""Waiting for another thread or process, without a test's result depending on how long that takes."""

import time
from dataclasses import replace


def until(done, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (result := done()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return result


class Player:
    def __init__(self, client):
        self.client, self.count = client, 0

    def ask(self, frame):
        self.count += 1
        self.client.send(replace(frame, index=self.count, time_s=self.count / 10))
        return self.client.receive(30)

    def until(self, frame, done):
        deadline = time.monotonic() + 60
        while not done(reply := self.ask(frame)):
            assert time.monotonic() < deadline
            time.sleep(0.005)
        return reply

    def settle(self, frame):
        """Send the frame until it has been painted and has faded in."""
        start = self.count
        self.until(frame, lambda reply: (reply.painted_index or 0) > start)
        return [self.ask(frame) for _ in range(6)][-1]
