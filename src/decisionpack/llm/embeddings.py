"""Sentence vectors from quantised MiniLM, through onnxruntime."""

import hashlib
import os
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from decisionpack.cache import cache_file, recall, remember
from decisionpack.errors import InputError, missing_extra

MODEL = "Xenova/all-MiniLM-L6-v2"
_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_WIDTH = 384
_NEIGHBOURS = 8
_MOST_CACHED = 50_000
_ROWS_AT_ONCE = 512


def nearness(texts: Sequence[str]) -> dict[tuple[int, int], float]:
    """The cosine of each text with its nearest others."""
    vectors = embed(texts)
    found = {}
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        for one, cosines in enumerate(vectors[start : start + _ROWS_AT_ONCE] @ vectors.T, start):
            for other in map(int, (-cosines).argpartition(min(_NEIGHBOURS, len(texts) - 1))[: _NEIGHBOURS + 1]):
                if other != one:
                    found[min(one, other), max(one, other)] = float(cosines[other])
    return found


def embed(texts: Sequence[str]) -> Any:
    """A matrix with one unit vector for each text."""
    try:
        import numpy
    except ImportError:
        raise missing_extra("semantic") from None
    layout = numpy.dtype([("key", "V16"), ("vector", "<f4", _WIDTH)])
    file = cache_file(
        "vectors", hashlib.sha256(os.environ.get("DECISIONPACK_EMBEDDINGS", MODEL).encode()).hexdigest()[:16]
    )
    content = recall(file)
    stored = numpy.frombuffer(content if len(content) % layout.itemsize == 0 else b"", layout)
    known = {bytes(key): vector for key, vector in stored}
    keys = [hashlib.sha256(text.encode()).digest()[:16] for text in texts]
    if fresh := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        known |= zip(fresh, _computed(list(fresh.values())), strict=True)
        remember(file, numpy.array(list(known.items())[-_MOST_CACHED:], layout).tobytes())
    return numpy.array([known[key] for key in keys], "<f4").reshape(len(keys), _WIDTH)


def _computed(texts: list[str]) -> list[Any]:
    import numpy
    from rich.console import Console
    from rich.progress import track

    session, tokenizer = _model()
    vectors = []
    quiet = not sys.stderr.isatty() or len(texts) < 20
    # One at a time: a quantised model's result would otherwise depend on the rest of its batch.
    for text in track(texts, "Embedding", console=Console(stderr=True), transient=True, disable=quiet):
        encoded = tokenizer.encode(text)
        length = min(sum(encoded.attention_mask), 256)
        given = {"input_ids": encoded.ids, "attention_mask": encoded.attention_mask, "token_type_ids": encoded.type_ids}
        mean = session.run(None, {name: numpy.array([ids[:length]], "int64") for name, ids in given.items()})[0][
            0
        ].mean(axis=0)
        vectors.append(mean / numpy.linalg.norm(mean))
    return vectors


@cache
def _model() -> tuple[Any, Any]:
    try:
        import onnxruntime
        from tokenizers import Tokenizer

        weights, words = map(_model_file, _FILES)
    except ImportError:
        raise missing_extra("semantic") from None
    tokenizer = Tokenizer.from_file(words).compile()
    return onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"]), tokenizer


def _model_file(name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cure = f"Put {' and '.join(_FILES)} of {MODEL} in a folder, and name it in DECISIONPACK_EMBEDDINGS."
    if folder := os.environ.get("DECISIONPACK_EMBEDDINGS"):
        if not Path(folder, name).is_file():
            raise InputError.at(str(Path(folder, name)), "", "no such file", cure)
        return str(Path(folder, name))
    try:
        local = try_to_load_from_cache(MODEL, name)
        return local if isinstance(local, str) else str(hf_hub_download(MODEL, name))
    except Exception as error:  # The hub's client has no one base for its errors.
        raise InputError(f"The model could not be downloaded ({type(error).__name__}). {cure}") from error
