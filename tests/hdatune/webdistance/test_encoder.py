"""The sentence encoder: where its files come from, and what it makes of them."""

from pathlib import Path

import numpy as np
import pytest

from hdatune.errors import InputError
from hdatune.webdistance.encoder import HUB_NAME, HUB_REPOSITORY, HUB_REVISION, Encoder

pytest.importorskip("huggingface_hub")
pytest.importorskip("onnxruntime")
pytest.importorskip("tokenizers")


@pytest.fixture
def hub_cache(monkeypatch, web_folder):
    """The model's folder in an empty cache. The hub is a loopback server that has nothing."""
    template = web_folder.url + "/{repo_id}/resolve/{revision}/{filename}"
    for module in ("constants", "file_download"):  # older clients keep a copy in the second
        monkeypatch.setattr(f"huggingface_hub.{module}.HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", web_folder.url)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(Path("hub").resolve()))
    return Path("hub", "models--" + HUB_REPOSITORY.replace("/", "--")).resolve()


def cache_as_main(folder, revision):
    files = tuple(folder / "snapshots" / revision / name for name in ("tokenizer.json", "onnx/model.onnx"))
    for file in (*files, folder / "refs" / "main"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(revision)
    return files


@pytest.fixture(scope="module")
def encoder():
    model = Encoder(HUB_NAME)
    try:
        model._files()
    except InputError as error:
        pytest.skip(str(error))
    return model


@pytest.mark.parametrize("offline", [False, True])
def test_the_pinned_revision_is_read_from_the_cache_without_a_request(hub_cache, web_folder, offline):
    pinned = cache_as_main(hub_cache, HUB_REVISION)
    cache_as_main(hub_cache, "f" * 40)
    assert Encoder(HUB_NAME, offline)._files() == pinned
    assert not web_folder.requests


def test_offline_another_revision_will_not_do(hub_cache, web_folder):
    cache_as_main(hub_cache, "f" * 40)
    with pytest.raises(InputError, match="is not cached, and --offline forbids a download"):
        Encoder(HUB_NAME, offline=True)._files()
    assert not web_folder.requests


def test_a_download_asks_for_the_pinned_revision_and_its_failure_is_explained(hub_cache, web_folder):
    with pytest.raises(InputError, match="is not cached, and its download failed"):
        Encoder(HUB_NAME)._files()
    assert f"/{HUB_REPOSITORY}/resolve/{HUB_REVISION}/tokenizer.json" in web_folder.requests


@pytest.mark.slow
def test_the_similarities_are_those_of_the_first_release(encoder):
    found = encoder.similarity(["fridge", "go to bed"], ["refrigerator", "sleep", "Küche"])
    np.testing.assert_allclose(found, [[0.9555, 0.0871, 0], [0, 0.6655, 0]], atol=2e-4)


@pytest.mark.slow
def test_a_name_is_cut_to_64_tokens_and_never_padded(encoder):
    tokenizer, _ = encoder._model
    assert [len(tokenizer.encode("door " * words).ids) for words in (1, 62, 200)] == [3, 64, 64]


@pytest.mark.slow
@pytest.mark.parametrize("text", ["nonsense", "[]", "{}"])
def test_a_damaged_tokenizer_is_explained(encoder, text):
    Path("model.onnx").symlink_to(encoder._files()[1])
    Path("tokenizer.json").write_text(text)
    with pytest.raises(InputError, match="is damaged"):
        Encoder(".").similarity(["a"], ["b"])
