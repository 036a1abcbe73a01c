"""A model that Pydantic AI reaches by its name."""

import os
from typing import Any

from decisionpack import limits
from decisionpack.errors import DecisionPackError, ReaderError, missing_extra
from decisionpack.llm.interface import Task


class ApiModel:
    def __init__(self, name: str) -> None:
        require_the_extra()
        self.name = self.description = name

    async def read(self, task: Task) -> None:
        from pydantic_ai import ModelRetry, RunContext, StructuredDict, UsageLimits

        try:
            agent = agent_for(self.name, StructuredDict(task.schema, name="reply"), task.instructions)

            @agent.output_validator  # type: ignore[untyped-decorator]
            async def take(context: RunContext[None], reply: Any) -> Any:
                if (objections := task.take(reply)) and context.retry < limits.MAX_RETRIES:
                    raise ModelRetry(objections)
                return reply

            usage = UsageLimits(request_limit=limits.MAX_RETRIES + 1)
            async with agent:
                await agent.run(task.material, usage_limits=usage, model_settings={"max_tokens": limits.MAX_TOKENS})
        except DecisionPackError:
            raise
        except Exception as error:  # Each provider has its own errors.
            raise ReaderError(f"{self.name} failed: {str(error)[:300]}") from error


def require_the_extra() -> None:
    try:
        import pydantic_ai  # noqa: F401
    except ImportError:
        raise missing_extra("models") from None


def agent_for(name: str, shape: Any, instructions: str) -> Any:
    from pydantic_ai import Agent, NativeOutput

    model: Any = name
    if name.startswith("local:"):
        model, shape = _local(name.removeprefix("local:")), NativeOutput(shape)
    return Agent(model, output_type=shape, instructions=instructions, retries=limits.MAX_RETRIES)


def _local(name: str) -> Any:
    """An OpenAI-compatible server. Small models follow a JSON schema far better than they call tools."""
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    if not (url := os.environ.get("OPENAI_BASE_URL")):
        raise ValueError("set OPENAI_BASE_URL to the server's address, such as http://127.0.0.1:8080/v1")
    return OpenAIChatModel(
        name, provider=OpenAIProvider(base_url=url, api_key=os.environ.get("DECISIONPACK_MODEL_KEY", "none"))
    )
