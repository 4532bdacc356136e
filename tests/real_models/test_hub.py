import threading

import pytest
from huggingface_hub import close_session

from atc_core.clients import hub
from atc_core.support.errors import AtcError, Cancelled
from tests.real_models.smollm import HF

pytestmark = pytest.mark.real_models


def test_a_download_reports_progress_can_be_cancelled_and_then_needs_no_network(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    size, cancel, reports = hub.download_size(HF), threading.Event(), []
    with pytest.raises(Cancelled):
        hub.download(HF, lambda done, total: done > total / 10 and cancel.set(), cancel)
    assert not hub.is_downloaded(HF)
    left = hub.download_size(HF)
    assert 0 < left < size
    hub.download(HF, lambda *report: reports.append(report), threading.Event())
    assert reports == sorted(reports)
    assert (reports[0], reports[-1]) == ((0, left), (left, left))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert (hub.is_downloaded(HF), hub.download_size(HF)) == (True, 0)
    assert not (hub.local_path(HF, cancel) / "README.md").exists()


def test_a_timeout_of_years_is_no_obstacle(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    for name in ("ETAG", "DOWNLOAD"):
        monkeypatch.setattr(f"huggingface_hub.constants.HF_HUB_{name}_TIMEOUT", 1_500_000_000)
    # Only a new connection fails.
    hub.download(HF, lambda done, total: done or close_session(), threading.Event())
    assert hub.is_downloaded(HF)


def test_a_wrong_file_name_is_explained():
    with pytest.raises(AtcError, match="has no file"):
        hub.download_size(f"gguf:{HF.removeprefix('hf:')}/missing.gguf")


def test_having_no_connection_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(AtcError, match="Check your connection"):
        hub.download_size(HF)
