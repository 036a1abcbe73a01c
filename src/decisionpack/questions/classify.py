"""A finding's `conflict_type`, and the layers that a text touches."""

from decisionpack.language.catalogue import built_in_catalogue
from decisionpack.language.words import any_of
from decisionpack.model import ConflictType, Layer

# Each type's telling words count twice, and its common words once. Earlier types win ties.
_CUES: dict[ConflictType, tuple[str, str]] = {
    "security": (
        r"auth[nz]?|authenticat\w+|authori[sz]\w+|passwords?|credentials?|secrets?|encrypt\w*|unencrypted|permissions?|"
        r"privacy|PII|GDPR|HIPAA|PCI|breach\w*|forged?|CSRF|XSS|CORS|injection|MFA|2FA|TLS|security|attack\w*|"
        r"signatures?|roles?|log-?ins?|sign-?in|lockout|unauthenticated|anonymous\w*|PIN|impersonat\w+",
        r"tokens?|sessions?|cookies?|access|admins?|audit\w*|consent|expos\w+|leak\w*|public\w*|visible|who (?:may|"
        r"can)|"
        r"personal|sensitive|hash\w*|see|plain|revok\w+|regulat\w+|complian\w+|verif\w+|guests?|fraud\w*",
    ),
    "naming": (
        r"nam(?:ed|ing)|(?:two|three|different|same) names|spell\w*|spelt|terminolog\w+|renam\w+|casing|glossary|"
        r"synonym\w*|calls? (?:it|them|the same)|refers? to (?:it|them|the same)|referred to|interchangeabl\w+",
        r"called|names?|terms?|labell?(?:ed|s)?|words?|conventions?|prefix\w*|plural|singular",
    ),
    "data_model": (
        r"schemas?|columns?|(?:primary|foreign) keys?|nullable|null|enums?|varchar|integers?|int|bigint|decimal|"
        r"floats?|"
        r"boolean|entit(?:y|ies)|data model|ERD|cardinality|(?:one|many)-to-(?:one|many)|retention|precision|unique\w*",
        r"fields?|tables?|stor(?:es?|ed|ing)|types?|strings?|records?|models?|units?|formats?|keys?|ids?|timestamps?|"
        r"retained|delet\w+|optional|length|characters|size|history|dates?|currency|rows?|scale|values?|levels?|"
        r"capacity",
    ),
    "integration": (
        r"APIs?|endpoints?|webhooks?|payloads?|OpenAPI|third-party|vendors?|providers?|suppliers?|SDK|SLA|"
        r"(?:outside|external) \w+|upstream|partners?|idempoten\w+|status codes?|HTTP|topics?|gateway",
        r"contracts?|requests?|responses?|returns?|events?|queues?|publish\w*|subscrib\w+|consum\w+|feeds?|imports?|"
        r"exports?|retr(?:y|ies)|sync\w*|sends?|calls?|headers?|versions?|protocols?|rate limit\w*",
    ),
    "architectural": (
        r"architectur\w+|monolith\w*|microservices?|deploy\w*|infrastructure|scal(?:e|ing|ability)|single point|"
        r"source of truth|system of record|owns?|ownership|offline\S*|backups?|failover|replica\w*|regions?|"
        r"non-functional|throughput|latency|circular|cach\w+|hosted|hosting",
        r"services?|databases?|servers?|nodes?|instances?|frameworks?|librar(?:y|ies)|load|performance|"
        r"authority|directly|client-side|server-side|storage|availability|memory|single|concurren\w+|fast|cloud|"
        r"stack|tenan\w+|real-time|engine|team",
    ),
    "flow": (
        r"flows?|workflows?|steps?|journey|transitions?|approv\w+|what happens|state machine|wizard|grace period",
        r"before|after|when|until|first|then|cancel\w*|refund\w*|remind\w*|expir\w+|confirm\w*|period|days?|hours?|"
        r"minutes?|charged?|billed|screens?|notif\w+|automatic\w*|manual\w*|reject\w*|deadline|window",
    ),
}
_WHEN_NOTHING_TELLS: dict[str, ConflictType] = {"risk": "architectural", "inconsistency": "data_model"}
_PATTERNS = {kind: (any_of(telling), any_of(common)) for kind, (telling, common) in _CUES.items()}
_LAYER_CUES: dict[Layer, str] = {
    "fe": r"front-?end|FE|UI|screens?|pages?|forms?|buttons?|wireframes?|mock-?ups?|browser|client|mobile|SCR-\S+",
    "be": r"back-?end|APIs?|endpoints?|services?|servers?|jobs?|workers?|webhooks?|queues?|GET|POST|PUT|PATCH",
    "db": r"database|DB|tables?|columns?|schemas?|migrations?|index(?:es)?|(?:primary|foreign) keys?|retention|stores",
}
_LAYER_PATTERNS = {layer: any_of(cues) for layer, cues in _LAYER_CUES.items()}


def conflict_type(text: str, category: str) -> ConflictType:
    """`category` counts as text, since reviewers put words such as "security" and "schema" there."""
    text = f"{text} {category.replace('_', ' ')}"
    scores = {
        kind: 2 * len(set(telling.findall(text.casefold()))) + len(set(common.findall(text.casefold())))
        for kind, (telling, common) in _PATTERNS.items()
    }
    for role_type in {choice.role.conflict_type for choice in built_in_catalogue().find(text)}:
        scores[role_type] += 1
    best = max(scores, key=lambda kind: scores[kind])
    return best if scores[best] else _WHEN_NOTHING_TELLS.get(category, "flow")


def layers_named(text: str) -> tuple[Layer, ...]:
    return tuple(layer for layer, pattern in _LAYER_PATTERNS.items() if pattern.search(text))


def layers_of(text: str, kind: ConflictType) -> tuple[Layer, ...]:
    """Every kind of finding reaches the backend, unless the text speaks of the frontend alone."""
    named = layers_named(text)
    usual: tuple[Layer, ...] = ("be", "db") if kind == "data_model" else () if named == ("fe",) else ("be",)
    return tuple(layer for layer in _LAYER_PATTERNS if layer in named or layer in usual)
