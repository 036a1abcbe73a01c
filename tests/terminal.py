"""A real process on a pseudo-terminal, and the screen that a person would see."""

import os

import pexpect
import pyte

from tests.preloaded import dpack_program


class Terminal:
    def __init__(self, *arguments, columns=100, program=None):
        self.screen = pyte.Screen(columns, 400)
        self._stream = pyte.Stream(self.screen)
        environment = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        self.process = pexpect.spawn(
            program or dpack_program(),
            list(arguments),
            dimensions=(400, columns),
            encoding="utf-8",
            timeout=60,
            env=environment | {"TERM": "xterm"},
        )
        self.process.logfile_read = self

    def write(self, text):
        self._stream.feed(text)

    def flush(self):
        pass

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def wait_for(self, text):
        self.process.expect_exact(text)

    def reply(self, prompt, text):
        self.wait_for(prompt)
        self.process.sendline(text)

    def choose(self, key, reason=""):
        self.reply("Choose 1-", key)
        self.reply("Reason: ", reason)
        self.wait_for("Saved")

    def exit_code(self):
        self.process.expect(pexpect.EOF)
        self.process.close()
        assert "Traceback" not in self.text
        return self.process.exitstatus

    def close(self):
        self.process.close(force=True)
