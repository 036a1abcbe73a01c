"""Optional models: MiniLM for real, and the language-model client against local servers."""

import json
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from decisionpack.errors import InputError
from decisionpack.llm.embeddings import embed
from tests.conflicts.test_conflicts import detect, feature
from tests.review.loans import API, SPEC, cite, point, write_loans
from tests.support import ask, dpack, needs, prompt, questions, write

APART = "An order ships from one warehouse.", "Each warehouse packs its own part of an order."


@pytest.fixture
def minilm():
    try:
        embed(["ready"])
    except InputError:
        needs(False, "MiniLM")


def test_minilm_shortlists_what_shares_no_word_and_caches_its_vectors(minilm, monkeypatch):
    texts = "Physicians prescribe medication.", "Only a surgeon hands out drugs.", "The logo is blue."
    assert detect(*texts)["possible"] == []
    best = detect(*texts, options=["--semantic"])["possible"][0]
    assert (best["a"], best["b"]) == ("s0", "s1")
    monkeypatch.delattr("decisionpack.llm.embeddings._computed")
    assert detect(*texts, options=["--semantic"])["possible"][0] == best


def test_minilm_finds_a_similar_decision_in_other_words(minilm):
    def about(context, *labels):
        return ask(prompt(context=context, options=[{"label": label, "description": "."} for label in labels]))

    about("Which typeface suits the headings?", "Serif", "Sans")
    dpack("answer", "D-design-001", "A", code=0)
    assert about("What font should titles have?", "Georgia", "Arial").json["similar"] == []
    write("decisionpack.toml", "semantic = true")
    assert about("What font should titles have?", "Georgia", "Arial").json["similar"][0]["id"] == "D-design-001"


@pytest.fixture
def server(monkeypatch):
    """An OpenAI-compatible server on loopback that says what the test tells it to."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            listening.requests += 1
            listening.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            says = listening.replies.pop(0) if listening.replies else listening.says
            choice = {
                "index": 0,
                "finish_reason": "stop",
                "message": {"role": "assistant", "content": json.dumps(says)},
            }
            usage = {"prompt_tokens": listening.tokens, "completion_tokens": 1, "total_tokens": listening.tokens + 1}
            body = {
                "id": "1",
                "object": "chat.completion",
                "created": 1,
                "model": "m",
                "choices": [choice],
                "usage": usage,
            }
            status, body = listening.failure or (200, body)
            self.send_response(status)
            self.send_header("X-Should-Retry", "false")
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as listening:
        listening.requests, listening.tokens = 0, 10
        listening.received, listening.replies, listening.failure = [], [], None
        threading.Thread(target=listening.serve_forever, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{listening.server_port}/v1")
        yield listening
        listening.shutdown()


def test_a_named_model_judges_once_and_is_credited(server):
    server.says = {"why": "One or several.", "conflict": True, "conflict_type": "flow"}
    assert (detect(*APART)["conflicts"], server.requests) == ([], 0)
    for _ in range(2):
        assert (
            detect(*APART, options=["--model", "local:m"])["conflicts"][0]["why"]
            == "One or several. (Judged by local:m, a model.)"
        )
    assert server.requests == 1


@pytest.mark.parametrize(
    ("says", "tokens", "requests"),
    [({"conflict": "maybe"}, 10, 4), ({"why": "Long.", "conflict": True, "conflict_type": "flow"}, 20_000, 1)],
)
def test_a_failing_model_leaves_the_built_in_result(server, says, tokens, requests):
    server.says, server.tokens = says, tokens
    for number, text in enumerate(APART):
        feature(f"00{number}-x", text)
    assert "the built-in result stands" in dpack("conflicts", "--model", "local:m", code=0).err
    assert server.requests == requests


@pytest.mark.parametrize(("command", "code"), [(["review", "--with"], 0), (["run", "--model"], 3)])
def test_a_named_model_reviews_and_is_sent_its_rejections(server, command, code):
    write_loans()
    bad, mended = point(cite("costs a fee", 4)), point(cite("costs a fine", 4))
    server.replies = [{"read": [SPEC, API], "points": [point(), bad]}, {"read": [], "points": [mended]}]
    dpack(*command, "local:m", code=code)
    assert [one["source"].get("agent") for one in questions().values()] == ["local:m", "local:m", None]
    assert "“costs a fee” is not in" in server.received[1]["messages"][-1]["content"]
    assert (server.requests, server.received[0]["max_tokens"]) == (2, 16_384)
    assert "max_completion_tokens" not in server.received[0]


def test_rejections_end_with_the_retries_and_a_failing_model_leaves_the_run(server):
    write_loans()
    server.says = {"read": [SPEC], "points": [point(cite("never said"))]}
    assert len(dpack("review", "--with", "local:m", "--json", code=1).json["rejected"]) == 1
    assert server.requests == 4
    assert "built-in result stands" in dpack("run", "--model", "nobody:m", code=3).err


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        ((401, {"error": {"message": "Wrong\n\x1b[31mkey"}}), "HTTP 401, Wrong [31mkey. Check the provider's API key"),
        ((404, {"error": "no such model"}), "HTTP 404, no such model. Check the model's name"),
        ((429, {"message": "Slow down."}), "HTTP 429, Slow down. Check your quota"),
        ((502, "<html>\n" * 500), "The fault is the server's."),
        ((200, {"not": "a completion"}), "a server runs at OPENAI_BASE_URL"),
    ],
)
def test_a_providers_failure_is_one_line_with_the_cure(server, failure, said):
    server.says, server.failure = {}, failure
    write_loans()
    line = dpack("review", "--with", "local:m", code=2).err.splitlines()[-2]
    assert ("local:m failed: " in line, said in line, len(line) < 350) == (True, True, True), line
    assert said in detect_with("local:m").err


def detect_with(model):
    statements = [{"id": number, "module": number, "text": text} for number, text in enumerate(APART)]
    return dpack("conflicts", write("s.json", {"statements": statements}), "--model", model)


def test_a_model_that_cannot_be_reached_says_what_to_set(server, monkeypatch):
    write_loans()
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{unused.getsockname()[1]}/v1")
        assert "a server runs at OPENAI_BASE_URL" in dpack("review", "--with", "local:m", code=2).err
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "Set OPENAI_BASE_URL" in dpack("review", "--with", "local:m", code=2).err
    assert "Check its name" in dpack("review", "--with", "nobody:m", code=2).err


@pytest.mark.skipif("DPACK_TEST_MODEL_URL" not in os.environ, reason="DPACK_TEST_MODEL_URL names no local model server")
def test_a_real_local_model_gives_replies_that_validate(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_BASE_URL", os.environ["DPACK_TEST_MODEL_URL"])
    statements = [{"id": number, "module": number, "text": text} for number, text in enumerate(APART)]
    done = dpack("conflicts", write("s.json", {"statements": statements}), "--model", "local:small", code=(0, 1))
    assert "failed" not in done.err
    assert len(list(tmp_path.glob("cache/decisionpack/replies/*"))) == 1
