"""A model that Pydantic AI reaches by its name."""

import os
from typing import Any

from decisionpack import limits
from decisionpack.errors import DecisionPackError, ReaderError, missing_extra
from decisionpack.formats.text import printable_line
from decisionpack.language.words import shortened
from decisionpack.llm.interface import Task

_ANOTHER_MODEL = "Try a model that can follow a JSON Schema, and has room for the material."
# By HTTP status.
_CURES = {
    **dict.fromkeys((401, 403), "Check the provider's API key, which for a local: model is DECISIONPACK_MODEL_KEY."),
    **dict.fromkeys((402, 429), "Check your quota, or try again later."),
    404: "Check the model's name, and for a local: model that OPENAI_BASE_URL ends in /v1.",
    500: "The fault is the server's. Try again later, or read its log.",
}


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
            raise ReaderError(f"{self.name} failed: {explained(error)}") from error


def explained(error: Exception) -> str:
    """A provider's failure in one line, with its cure."""
    from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError, UserError

    if isinstance(error, ReaderError):
        return str(error)
    if isinstance(error, ModelHTTPError):
        said: Any = error.body
        for key in ("error", "message"):
            said = said.get(key, said) if isinstance(said, dict) else said
        status = error.status_code
        problem, cure = f"HTTP {status}, {said or 'with no reason'}", _CURES.get(min(status, 500), _ANOTHER_MODEL)
    elif isinstance(error, ModelAPIError):
        problem, cure = str(error), "Check the network, and for a local: model that a server runs at OPENAI_BASE_URL."
    elif isinstance(error, UserError | ImportError):
        problem, cure = str(error), "Check its name, such as openai:MODEL or local:MODEL, and its provider's set-up."
    else:
        problem, cure = str(error) or type(error).__name__, _ANOTHER_MODEL
    return f"{shortened(printable_line(problem), 200).rstrip('.')}. {cure}"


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
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    if not (url := os.environ.get("OPENAI_BASE_URL")):
        raise ReaderError(f"local:{name} has no server. Set OPENAI_BASE_URL, such as to http://127.0.0.1:8080/v1.")
    provider = OpenAIProvider(base_url=url, api_key=os.environ.get("DECISIONPACK_MODEL_KEY") or "none")
    # Such servers know `max_tokens`, and many ignore or refuse OpenAI's newer name for it.
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=False)
    return OpenAIChatModel(name, provider=provider, profile=profile)
