"""The question writer: a plan in, questions out. Pure, and the same on every machine."""

from decisionpack.questions.writer import Writer

__all__ = ["Writer"]
