"""Similarity of names by a sentence encoder in ONNX form, which the extra `encoder` brings."""

import json
import os
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from hdatune.errors import InputError

HUB_NAME, HUB_REPOSITORY = "all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"
# A commit, since results would change with the files of a branch.
HUB_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER, NETWORKS = "tokenizer.json", ("onnx/model.onnx", "model.onnx")
TRUNCATION = {"max_length": 64, "direction": "Right", "strategy": "LongestFirst", "stride": 0}
# Unrelated names have a cosine of about this, not 0.
UNRELATED = 0.2


class Encoder:
    """``name`` is a folder with tokenizer.json and model.onnx, or all-MiniLM-L6-v2 for the model hub's copy."""

    def __init__(self, name: str | os.PathLike[str], offline: bool = False) -> None:
        self.name, self._offline = os.fspath(name), offline
        if self.name != HUB_NAME and not Path(name).is_dir():
            raise InputError(f"--encoder takes {HUB_NAME} or a folder, and '{name}' is neither.")
        if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
            raise InputError('--encoder needs an optional extra. In a clone, run: pip install ".[encoder]"')

    def _files(self) -> tuple[Path, Path]:
        folder = Path(self.name)
        if folder.is_dir():
            network = next((folder / name for name in NETWORKS if (folder / name).is_file()), None)
            if network is None or not (folder / TOKENIZER).is_file():
                raise InputError(f"The encoder's folder {folder} needs {TOKENIZER}, and {' or '.join(NETWORKS)}.")
            return folder / TOKENIZER, network
        return self._download(TOKENIZER), self._download(NETWORKS[0])

    def _download(self, file: str) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        # hf_hub_download may contact the hub even for a cached file, and even with local_files_only.
        if isinstance(cached := try_to_load_from_cache(HUB_REPOSITORY, file, revision=HUB_REVISION), str):
            return Path(cached)
        message = f"{file} of {HUB_REPOSITORY} is not cached, and {{}}. Give --encoder a folder with the model."
        if self._offline:
            raise InputError(message.format("--offline forbids a download"))
        try:
            return Path(hf_hub_download(HUB_REPOSITORY, file, revision=HUB_REVISION))
        except Exception as error:
            raise InputError(message.format(f"its download failed ({type(error).__name__})")) from None

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        tokenizer_file, network_file = self._files()
        try:
            # The calls that set these differ between versions of tokenizers, and the file's format does not.
            settings = json.loads(tokenizer_file.read_bytes()) | {"padding": None, "truncation": TRUNCATION}
            tokenizer = Tokenizer.from_str(json.dumps(settings))
            session = onnxruntime.InferenceSession(network_file, providers=["CPUExecutionProvider"])
        except Exception as error:  # neither library has a narrower one
            raise InputError(f"The encoder in {tokenizer_file.parent} is damaged: {error}") from None
        # From tokenizers 1.0 on, only a compiled tokenizer encodes.
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer, session

    def _encode(self, text: str) -> np.ndarray:
        tokenizer, session = self._model
        tokens = tokenizer.encode(text)
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        feed = {each.name: np.array([given[each.name]], dtype=np.int64) for each in session.get_inputs()}
        vector = session.run(None, feed)[0][0].mean(axis=0).astype(float)
        return vector / np.linalg.norm(vector)

    def similarity(self, rows: Sequence[str], columns: Sequence[str]) -> np.ndarray:
        """Return max(0, (cos − u) / (1 − u)) between the mean token vectors, with u the cosine of unrelated names."""
        vectors = {text: self._encode(text) for text in {*rows, *columns}}
        cosines = np.array([[vectors[a] @ vectors[b] for b in columns] for a in rows]).reshape(len(rows), len(columns))
        return ((cosines - UNRELATED) / (1 - UNRELATED)).clip(0, 1).round(4)
