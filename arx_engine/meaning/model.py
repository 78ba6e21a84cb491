"""Running an ONNX sentence-embedding model on this machine."""

from __future__ import annotations

import hashlib
import os
import re
import sys
from collections.abc import Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager
from functools import lru_cache
from itertools import combinations
from typing import TYPE_CHECKING, TypeAlias

from arx_engine.meaning.choice import Choice, ModelError
from arx_engine.storage import disk
from arx_engine.text.clean import clip
from arx_engine.text.prose import opening

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from onnxruntime import InferenceSession
    from tokenizers import CompiledTokenizer

Vector: TypeAlias = "NDArray[np.float32]"

_MOST_TOKENS = 256
_UNRELATED = ("Bake the bread for an hour", "Parliament votes on Friday", "Cache the query", "Whales swim south")


@contextmanager
def needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        advice = f"where onnxruntime has a build, add arx's extra `meaning` with: {_install_command()}"
        raise ModelError(f"{error.name or error} cannot be imported; {advice}") from error


def _install_command() -> str:
    """Name the libraries and not arx itself, which a package index may not have, or may have from a stranger."""
    from importlib.metadata import distribution

    arx = distribution("arx-journal")
    libraries = [line.partition(";")[0] for line in arx.requires or () if re.search("extra == .meaning.", line)]
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        command = f"pipx inject {os.path.basename(sys.prefix)}"
    elif (arx.read_text("INSTALLER") or "").strip() == "uv":
        command = f"uv pip install --python {python}"
    else:
        command = f"{python} -m pip install"
    return " ".join([command, *(f'"{library}"' for library in libraries)])


def require_libraries() -> None:
    # Unless this is set before it is imported, onnxruntime reports its use to its makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    with needing_the_extra():
        import onnxruntime
        import tokenizers  # noqa: F401

    onnxruntime.disable_telemetry_events()


def checksum(*paths: str) -> str:
    """Return the SHA-256 of the files, one after the other."""
    digest = hashlib.sha256()
    for path in paths:
        try:
            with open(path, "rb") as file:
                while data := file.read(1 << 20):
                    digest.update(data)
        except OSError as error:
            raise ModelError(f"cannot read {path}: {disk.cause(error)}; `arx meaning on` gets the model") from error
    return digest.hexdigest()


@lru_cache(maxsize=1)
def load(choice: Choice) -> Model:
    # These steps are most of a command's time, and they let go of the interpreter, so two run at once.
    with _failing_as(f"load the model {choice.name}"), futures.ThreadPoolExecutor(1) as pool:
        found = pool.submit(checksum, choice.weights, choice.tokenizer)
        tokenizer = pool.submit(_tokenizer, choice.tokenizer)
        require_libraries()
        if found.result() != choice.checksum:
            raise ModelError(f"the model {choice.name} is damaged or has changed; `arx meaning on` gets it again")
        return Model(choice, _session(choice.weights), tokenizer.result())


def _tokenizer(path: str) -> CompiledTokenizer:
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(path)
    tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
    return tokenizer.compile()


def _session(path: str) -> InferenceSession:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # A text is too short to share among threads, and an idle pool would spin.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


@contextmanager
def _failing_as(action: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # The errors of onnxruntime have no other base in common.
        raise ModelError(f"cannot {action}: {clip(str(error), 200)}") from error


class Model:
    """Threads may share it. Every vector that it gives has the length 1."""

    def __init__(self, choice: Choice, session: InferenceSession, tokenizer: CompiledTokenizer) -> None:
        self.choice = choice
        self._session = session
        self._tokenizer = tokenizer
        self._inputs = [one.name for one in self._session.get_inputs()]
        # The browser asks again for each page of one search.
        self.of_query = lru_cache(maxsize=8)(self._of_text)
        probes = [self._of_text(text) for text in _UNRELATED]
        self.dimensions = len(probes[0])
        cosines = [float(one @ other) for one, other in combinations(probes, 2)]
        mean = sum(cosines) / len(cosines)
        self.baseline = mean if 0.15 < mean < 0.99 else 0.0
        """The cosine of unrelated texts, where this model does not put it near 0."""

    def of_passages(self, title: str, passages: Sequence[str]) -> list[Vector]:
        """Embed each passage with the title before it. Without any, the title stands alone."""
        return [self._of_text(f"{title}. {passage}") for passage in passages] or [self._of_text(title)]

    def of_entry(self, title: str, body: str) -> Vector:
        """Embed an entry as a whole, as the mean of its opening passages."""
        first, *others = self.of_passages(title, opening(body))
        return _unit(sum(others, start=first))

    def _of_text(self, text: str) -> Vector:
        import numpy as np

        # One text at a time: in a batch, a quantised model's result would depend on the other texts.
        with _failing_as(f"run the model {self.choice.name}"):
            ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids], np.int64)
            given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            output = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        return _unit(output.reshape(-1, output.shape[-1]).mean(axis=0, dtype=np.float32))


def _unit(vector: Vector) -> Vector:
    length: float = float(vector @ vector) ** 0.5
    return vector / (length or 1.0)
