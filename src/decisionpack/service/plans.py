"""Finding the plan that a person or an agent names, and running its pack."""

from decisionpack.pack.plan_folders import inside, locate
from decisionpack.pack.run import PackRun
from decisionpack.plans.layouts import HISTORY
from decisionpack.plans.sources import Sources

__all__ = ["HISTORY", "PackRun", "Sources", "inside", "locate"]
