"""Getting a model from a folder or from its hub. Nothing else in arx uses the network."""

from __future__ import annotations

import os
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

from arx_engine.meaning import choice, model
from arx_engine.meaning.choice import Choice, ModelError
from arx_engine.text.clean import clip

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
_DEFAULT_CHECKSUM = "6ea94d8f890e7e0ec326cd8e75eacdcbed9611a0c3d7cbff4e5eac08969213a8"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_BUSY = (429, 500, 502, 503, 504)
_TOKENIZER = "tokenizer.json"
_LAYOUT = f"{_TOKENIZER} and one of {', '.join(_WEIGHTS)}"


def switch_on(name: str | None) -> None:
    """Switch on the named model, else the one that is on already, else the default. A failure changes nothing."""
    model.require_libraries()
    before = None
    with suppress(ModelError):
        before = choice.read()
    name = name or (before.name if before else DEFAULT_MODEL)
    if _is_folder(name):
        chosen = _in_folder(Path(name).expanduser().absolute())
    elif before and before.name == name and _is_whole(before):
        chosen = before
    elif name == DEFAULT_MODEL:
        chosen = _default()
    else:
        chosen = _from_hub(name, None, again=bool(before and before.name == name))
    model.load(chosen)
    choice.write(chosen)


def _is_folder(name: str) -> bool:
    # A clone could bring a folder that is called like the default model.
    if name == DEFAULT_MODEL:
        return False
    return name.count("/") != 1 or name.startswith(("/", ".", "~")) or os.path.isdir(name)


def _is_whole(chosen: Choice) -> bool:
    try:
        return model.checksum(chosen.weights, chosen.tokenizer) == chosen.checksum
    except ModelError:
        return False


def _in_folder(folder: Path) -> Choice:
    if not folder.is_dir():
        raise ModelError(f"{folder} is not a folder; name one, or a model on the hub such as {DEFAULT_MODEL}")
    weights = next((folder / file for file in _WEIGHTS if (folder / file).is_file()), None)
    if not (weights and (folder / _TOKENIZER).is_file()):
        raise ModelError(f"{folder} holds no model: it needs {_LAYOUT}")
    return _described(str(folder), str(weights), str(folder / _TOKENIZER))


def _default() -> Choice:
    for again in (False, True):
        fetched = _from_hub(DEFAULT_MODEL, _DEFAULT_COMMIT, again=again)
        if fetched.checksum == _DEFAULT_CHECKSUM:
            return fetched
    raise ModelError(f"what the hub gave for {DEFAULT_MODEL} does not have the known checksum, and is not used")


def _from_hub(name: str, commit: str | None, *, again: bool) -> Choice:
    """Download a model. With `again`, ignore the copies in the hub client's own cache."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    with model.needing_the_extra():
        from huggingface_hub import hf_hub_download, hf_hub_url, try_to_load_from_cache
        from huggingface_hub.utils import build_hf_headers, http_backoff

    def fetch(file: str) -> str | None:
        try:
            if again or not isinstance(try_to_load_from_cache(name, file, revision=commit), str):
                # This waits for a busy hub, but fails at once with no network, where the download would keep trying.
                url, headers = hf_hub_url(name, file, revision=commit), build_hf_headers()
                http_backoff(
                    "HEAD", url, retry_on_exceptions=(), retry_on_status_codes=_BUSY, headers=headers, timeout=10
                )
            return str(hf_hub_download(name, file, revision=commit, force_download=again))
        except Exception as error:  # The client lets through the errors of whichever HTTP library it uses.
            cause = error.__cause__ or error
            if getattr(getattr(cause, "response", None), "status_code", None) == HTTPStatus.NOT_FOUND:
                return None
            raise ModelError(f"cannot fetch {name} from its hub: {clip(str(cause), 200)}") from error

    tokenizer = fetch(_TOKENIZER)
    weights = tokenizer and next(filter(None, map(fetch, _WEIGHTS)), None)
    if not (tokenizer and weights):
        raise ModelError(f"cannot fetch {name}: the hub has no such model with {_LAYOUT}")
    return _described(name, weights, tokenizer)


def _described(name: str, weights: str, tokenizer: str) -> Choice:
    return Choice(name, os.path.abspath(weights), os.path.abspath(tokenizer), model.checksum(weights, tokenizer))
