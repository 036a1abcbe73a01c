"""A real `dpack serve` process."""

import re

import httpx

from tests.support import finish, start


class Server:
    def __init__(self, *options):
        self.process = start("serve", "--port", 0, *options)
        line = self.process.stderr.readline()
        assert "token=" in line, line + self.process.stderr.read()
        self.sign_in = re.search(r"http\S+", line)[0]
        self.url = self.sign_in.partition("/?")[0]

    def client(self, **options):
        return httpx.Client(base_url=self.url, trust_env=False, timeout=90, **options)

    def stop(self):
        if not self.process.stderr.closed:
            self.process.terminate()
            finish(self.process)
