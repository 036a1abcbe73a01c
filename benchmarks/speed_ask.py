"""Asking, answering, listing and waiting, beside LangGraph with its SQLite checkpointer. Both commit durably."""

import itertools
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt
from measure import finish, medians, report, seconds

from decisionpack import Agent, Option, Person

OPTIONS = [Option(label="Use SQLite", impact="Nothing to run."), Option(label="Use PostgreSQL", impact="Scales.")]
WAITER = """
import sys, time
from decisionpack import Agent
with Agent("waiter", folder=sys.argv[1]) as agent:
    for name in sys.stdin:
        start, used = time.time(), time.process_time()
        agent.wait(name.strip())
        print(time.time(), (time.process_time() - used) / (time.time() - start), flush=True)
"""
numbers = itertools.count()


class State(TypedDict, total=False):
    answer: str


def node(state):
    return {"answer": interrupt({"question": "Which store?", "options": [option.plain() for option in OPTIONS]})}


def ask():
    context = f"I am designing the storage of part{next(numbers)}."
    return agent.ask("Which store?", context=context, options=OPTIONS, recommend=0, because="It is small.").id


def pause():
    thread = {"configurable": {"thread_id": str(next(numbers))}}
    graph.invoke({}, thread, durability="sync")
    return thread


def latency_and_load(waiter, delay):
    print(name := ask(), file=waiter.stdin, flush=True)
    time.sleep(delay)
    person.answer(name, "A")
    answered = time.time()
    seen, load = map(float, waiter.stdout.readline().split())
    return seen - answered, load


with tempfile.TemporaryDirectory() as folder, Agent("bench", folder=folder) as agent, Person(folder=folder) as person:
    connection = sqlite3.connect(Path(folder, "langgraph.db"), check_same_thread=False)
    connection.execute("PRAGMA synchronous=FULL")
    graph = StateGraph(State).add_node(node).add_edge(START, "node").compile(SqliteSaver(connection))

    def each_of_50(job):
        return lambda: statistics.median(seconds(job) for _ in range(50))

    jobs = [lambda: person.answer(ask(), "A"), lambda: graph.invoke(Command(resume="A"), pause(), durability="sync")]
    ours, theirs = medians([each_of_50(job) for job in jobs], 9)
    report("LangGraph / ask and answer", theirs / ours, least=1.5, detail=f"{theirs * 1e3:.1f} ms, {ours * 1e3:.1f} ms")

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WAITER, folder], **pipes) as waiter:
        latency_and_load(waiter, 2)
        waits = [latency_and_load(waiter, 0.1 + step / 1000)[0] for step in range(40)]
        report("ms until a waiter sees the answer", statistics.median(waits) * 1e3, most=50)
        report("% of a core while waiting", latency_and_load(waiter, 10)[1] * 100, most=2)

    threads = [pause() for _ in range(1000) if ask()]

    def list_theirs():
        return seconds(lambda: [graph.get_state(thread).interrupts for thread in threads])

    ours, theirs = medians([lambda: seconds(agent.open_questions), list_theirs], 9)
    report("LangGraph / list 1,000", theirs / ours, least=10, detail=f"{theirs * 1e3:.0f} ms, {ours * 1e3:.1f} ms")
finish()
