"""The domain model. Wire formats are codecs over these types."""

from decisionpack.digests import digest
from decisionpack.model.base import (
    LAYERS,
    SEVERITIES,
    ConflictType,
    Layer,
    Location,
    Model,
    Severity,
    fingerprint,
    letter,
    now,
    timestamp,
    unique,
)
from decisionpack.model.decision import (
    NOT_AN_ISSUE,
    OPEN,
    Actor,
    Answer,
    Branch,
    Decision,
    Entry,
    Event,
    Hint,
    Record,
    Stale,
    Stated,
    Status,
    Summary,
)
from decisionpack.model.distillation import Distillation, Outdated
from decisionpack.model.effects import RECORD_STATUS, Effect
from decisionpack.model.judgement import Judgement
from decisionpack.model.layout import Layout
from decisionpack.model.mend import MEND_PREFIX, Mend
from decisionpack.model.origins import Origin
from decisionpack.model.pack import Intervention, PackKey, PackState, PackStatus, Reading, Review, Verdict
from decisionpack.model.plan import Chain, Finding, Gap, Module, Plan, SetAside, Statement
from decisionpack.model.question import Claim, Option, Question, Recommendation, Rule, Source
from decisionpack.model.talk import Assumption, Condition, Message
