"""A Pydantic AI tool that is deferred until a person decides. `TestModel` stands where your model would."""

import asyncio

import pydantic_ai
from pydantic_ai import CallDeferred, DeferredToolRequests
from pydantic_ai.models.test import TestModel

from decisionpack import Agent, Option

asker = Agent("planner")
planner = pydantic_ai.Agent(TestModel(), output_type=[str, DeferredToolRequests])


@planner.tool_plain
def choose_queue() -> str:
    """Find out which queue should carry orders."""
    asked = asker.ask(
        "Which queue should carry orders?",
        context="Orders must survive a restart of the worker.",
        options=[
            Option(label="Use a PostgreSQL table", impact="Nothing new to run."),
            Option(label="Use Kafka", impact="More headroom, and one more system to run."),
        ],
        recommend=0,
        because="The shop is small.",
    )
    if asked.answer is None:
        raise CallDeferred(metadata={"id": asked.id})
    return asked.answer


async def main() -> None:
    run = await planner.run("Plan the order pipeline.")
    while isinstance(requests := run.output, DeferredToolRequests):
        answers = {}
        for call, about in requests.metadata.items():
            print("Waiting for", about["id"], flush=True)
            entry = await asker.wait_async(about["id"])
            answers[call] = entry.answer or f"Not decided: the question is {entry.status}. Do not guess."
        results = requests.build_results(calls=answers)
        run = await planner.run(message_history=run.all_messages(), deferred_tool_results=results)
    print("Decided:", run.output)


with asker:
    asyncio.run(main())
