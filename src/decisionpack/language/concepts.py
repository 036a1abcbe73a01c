"""What a sentence is about: its meaningful words, with synonyms made one."""

from functools import cache
from importlib.resources import files

from decisionpack.language.words import FUNCTION_WORDS, parts_of, stem, terms

# Words that any requirement may use, whatever its subject.
_EMPTY = """system platform service application app use using used make made get got go take come put give let set need
require required mandatory optional allow allowed able permit permitted support provide assume expect rely ensure always
exactly single sole only exclusively entirely most least more less maximum minimum max min up out down back ahead away
new own other same many much several whole total flat plain directly straight still now everything anything anyone
something whatever way like example e g ie etc per time once given call called named field requirement"""


@cache
def _lexicon() -> tuple[dict[tuple[str, ...], str], frozenset[str], frozenset[str]]:
    """Each synonym's concept, the words that begin a longer synonym, and the empty words."""
    lines = files(__package__).joinpath("synonyms.txt").read_text(encoding="utf-8").splitlines()
    groups = [line.split() for line in lines if not line.startswith("#")]
    names = {tuple(map(stem, word.split("_"))): stem(group[0]) for group in groups for word in group}
    return names, frozenset(key[0] for key in names if len(key) > 1), frozenset(map(stem, _EMPTY.split()))


def concepts(text: str) -> list[str]:
    """In the order of the text. An empty string stands where a word was left out, so that neighbours can be told."""
    if not text.isascii() and any("\u3040" <= character <= "\u9fff" for character in text):
        return list(terms(text))
    names, openers, empty = _lexicon()
    words = parts_of(text)
    stems = [stem(word[:40]) for word in words]
    found, index = [], 0
    while index < len(stems):
        length = 1
        if stems[index] in openers:
            sizes = (size for size in (3, 2) if index + size <= len(stems))
            length = next((size for size in sizes if tuple(stems[index : index + size]) in names), 1)
        key = tuple(stems[index : index + length])
        is_empty = length == 1 and (
            words[index] in FUNCTION_WORDS or key[0] in empty or len(key[0]) < 2 or key[0].isdigit()
        )
        found.append("" if is_empty else names.get(key, key[0]))
        index += length
    return found
