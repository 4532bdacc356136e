"""BioBERT is a plain BERT model with old-style weights; bert-base-cased has its architecture."""

import threading

import numpy as np
import pytest
from huggingface_hub import get_session

from atc_core.clients import hub
from atc_core.documents.settings import RunSettings
from atc_core.selection import embeddings
from atc_core.selection.embeddings import Embedder, embed
from atc_core.support.errors import AtcError

pytestmark = pytest.mark.real_models

NEVER = threading.Event()
DEFAULT = RunSettings().embedder
TEXTS = ["The drug reduced the tumour.", "The treatment shrank the cancer.", "Buses need benches!"]


@pytest.fixture
def own_hub_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    embeddings._load.cache_clear()
    yield
    embeddings._load.cache_clear()


@pytest.fixture
def tiny_bert(tmp_path):
    """With BioBERT's files: a configuration, vocab.txt and pytorch_model.bin."""
    import torch
    from transformers import BertConfig, BertModel

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted({*" ".join(TEXTS).lower().split()})]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1}
    config, folder = BertConfig(vocab_size=len(words), **sizes), tmp_path / "bert"
    config.save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(words))
    torch.manual_seed(0)
    torch.save(BertModel(config).state_dict(), folder / "pytorch_model.bin")
    return folder


def mean_of_tokens(name, text):
    from transformers import AutoModel, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(name)(text, return_tensors="pt")
    mean = AutoModel.from_pretrained(name)(**tokens).last_hidden_state[0].mean(0).detach().numpy()
    return mean / np.linalg.norm(mean)


def test_a_bert_model_embeds_as_the_mean_of_its_tokens(tiny_bert):
    expected = np.stack([mean_of_tokens(tiny_bert, text) for text in TEXTS])
    assert embed(TEXTS, Embedder(str(tiny_bert))) == pytest.approx(expected, abs=1e-5)


def test_a_model_without_its_vocabulary_is_refused(tiny_bert):
    (tiny_bert / "vocab.txt").unlink()
    with pytest.raises(AtcError, match="could not be downloaded or opened"):
        embed(TEXTS, Embedder(str(tiny_bert)))


def test_a_bert_model_from_the_hub_finds_the_similar_text():
    name = "google-bert/bert-base-cased"
    hub.download(f"embedder:{name}", lambda done, total: None, NEVER)
    assert hub.is_downloaded(f"embedder:{name}")
    first, alike, other = embed(TEXTS, Embedder(name))
    assert first @ alike > first @ other


def test_a_downloaded_embedder_works_offline(own_hub_cache, monkeypatch):
    assert not hub.is_downloaded(f"embedder:{DEFAULT}")
    assert hub.download_size(f"embedder:{DEFAULT}") == pytest.approx(92e6, rel=0.05)
    assert (hub.local_path(f"embedder:{DEFAULT}", NEVER) / "1_Pooling/config.json").is_file()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert Embedder(DEFAULT).encode(TEXTS).shape == (3, 384)


@pytest.mark.parametrize("lost", [["1_Pooling/config.json"], ["tokenizer.json", "vocab.txt"]])
def test_a_download_that_was_cut_short_is_completed(own_hub_cache, lost):
    folder = hub.local_path(f"embedder:{DEFAULT}", NEVER)
    expected = Embedder(DEFAULT).encode(TEXTS)
    embeddings._load.cache_clear()
    for name in lost:
        (folder / name).unlink()
    assert Embedder(DEFAULT).encode(TEXTS) == pytest.approx(expected, abs=1e-5)


def test_a_downloaded_embedder_opens_without_asking_the_hub(monkeypatch):
    embeddings._load(DEFAULT)
    embeddings._load.cache_clear()
    asked = []
    monkeypatch.setattr(type(get_session()), "send", lambda _, request, **__: asked.append(request.url))
    assert embed(TEXTS, Embedder(DEFAULT)).shape == (3, 384) and not asked
