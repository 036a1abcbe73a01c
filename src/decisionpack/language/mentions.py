"""Things that a text names outright: modules, endpoints, identifiers and quoted words."""

import re
from collections.abc import Iterable

from decisionpack.language.phrases import Span, span_of
from decisionpack.model import unique

_METHOD = r"(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|WS)"
_PATH = r"/[A-Za-z{:<\[*$][A-Za-z0-9_\-./{}:<>\[\]*$=&?%~]*"
_ENDPOINT = re.compile(rf"(?<![A-Za-z0-9_/.:)}}<])(?:{_METHOD}(?:[/|]{_METHOD})*(?:\s+(?:to|on))?[\s`]+)?{_PATH}")
_QUOTED = re.compile(
    r"\"([^\"\n]{1,80})\"|“([^”\n]{1,80})”|„([^“”\n]{1,80})[“”]|«([^»\n]{1,80})»|「([^」\n]{1,80})」|"
    r"(?<!\w)['‘]([^'’\n]{1,60})['’](?!\w)"
)
_IDENTIFIER = re.compile(
    r"`(?P<code>[^`\n]{1,80})`|(?<![A-Za-z0-9_/{.-])(?P<bare>"
    r"[A-Za-z]\w+(?:\.[a-z_]\w+)+|[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+|[A-Za-z][a-z0-9]+(?:[A-Z][A-Za-z0-9]*)+"
    r")(?![\w/}])",
    re.ASCII,
)
_FILE_NAME = re.compile(
    r"\.(?:md|json|ya?ml|toml|txt|py|tsx?|jsx?|sql|prisma|proto|graphql|com|org|io|net)$", re.IGNORECASE
)
_TOKEN = re.compile(r"[A-Za-z0-9]+|[^\W_a-zA-Z0-9]+")


def endpoints(text: str) -> list[Span]:
    """`POST /loans/{id}` and bare paths."""
    found = []
    for match in _ENDPOINT.finditer(text) if "/" in text else ():
        written = match[0].rstrip(".:?")
        found.append(
            Span(re.sub(r"(?:\s+(?:to|on))?[\s`]+", " ", written), match.start(), match.start() + len(written))
        )
    return found


def route_of(address: str) -> tuple[str, str]:
    """Its method and its path, equal however the parameters are written."""
    method, _, path = address.rpartition(" ")
    return method, re.sub(r"\{[^}]*\}|:\w+|<[^>]*>", "{}", path).rstrip("/").removeprefix("/api")


def quoted(text: str) -> list[Span]:
    return [span_of(match, match.lastindex or 0) for match in _QUOTED.finditer(text)]


def identifiers(text: str) -> list[Span]:
    """Code spans, and words in snake_case, camelCase or dotted form, apart from endpoints and file names."""
    routes = endpoints(text)
    found = (span_of(match, match.lastgroup or 0) for match in _IDENTIFIER.finditer(text))
    return [name for name in found if not _FILE_NAME.search(name.text) and not any(map(name.overlaps, routes))]


class ModuleNames:
    """Finds a plan's modules in a text, however their words are joined or capitalised."""

    def __init__(self, modules: Iterable[str]) -> None:
        self._by_words = {tuple(_TOKEN.findall(module.casefold())): module for module in modules if module}
        self._longest = max(map(len, self._by_words), default=0)

    def find(self, text: str) -> list[Span]:
        """Each mention's place; its text is the module's id."""
        tokens = list(_TOKEN.finditer(text))
        words = [token[0].casefold() for token in tokens]
        found: list[Span] = []
        for first, token in enumerate(tokens):
            if (found and token.start() < found[-1].end) or text[token.start() - 1 : token.start()] in ("/", "_"):
                continue
            for last in reversed(range(first, min(first + self._longest, len(tokens)))):
                module = self._by_words.get(tuple(words[first : last + 1]))
                if module and not text.startswith("_", tokens[last].end()):
                    found.append(Span(module, token.start(), tokens[last].end()))
                    break
        return found

    def named_in(self, text: str) -> tuple[str, ...]:
        return unique(mention.text for mention in self.find(text))
