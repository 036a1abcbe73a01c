"""A LangGraph node that pauses until a person decides. Run it, answer with `dpack inbox`, and it carries on."""

from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from decisionpack import Agent, Option

agent = Agent("planner")


class State(TypedDict, total=False):
    queue: str


def choose_queue(state: State) -> State:
    # LangGraph runs a node again when it resumes. That is safe, since the same question is only asked once.
    while True:
        asked = agent.ask(
            "Which queue should carry orders?",
            context="Orders must survive a restart of the worker.",
            options=[
                Option(label="Use a PostgreSQL table", impact="Nothing new to run; about 1,000 orders a second."),
                Option(label="Use Kafka", impact="Far more headroom, and one more system to run."),
            ],
            recommend=0,
            because="The shop takes a few hundred orders a day.",
        )
        if asked.answer:
            return {"queue": asked.answer}
        # The resume value is ignored: only the ledger can say what was decided.
        interrupt(asked.id)


graph = StateGraph(State).add_node(choose_queue).add_edge(START, "choose_queue").compile(InMemorySaver())
thread = {"configurable": {"thread_id": "1"}}
state = graph.invoke({}, thread)
while paused := state.get("__interrupt__"):
    print("Waiting for", paused[0].value, flush=True)
    agent.wait(paused[0].value, timeout=600)
    state = graph.invoke(Command(resume=True), thread)
print("Decided:", state["queue"])
agent.close()
