"""Opening a transformers folder: from this computer alone, and never its code or pickles."""

from pathlib import Path
from typing import Any

from transformers import AutoTokenizer, logging

SAFELY = {"local_files_only": True, "trust_remote_code": False}
# Longer inputs cost more than they add, and some tokenizers state no limit at all.
_MOST_TOKENS = 512


def open_network(auto_class: Any, folder: Path, **settings: object) -> Any:
    logging.disable_progress_bar()
    # It would list every weight of the pretraining head that is left out.
    logging.set_verbosity_error()
    return auto_class.from_pretrained(folder, use_safetensors=True, **SAFELY, **settings)


def open_tokenizer(folder: Path) -> Any:
    """Opens a tokenizer that reads a special token's spelling in a user's text as plain text."""
    tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True, **SAFELY)
    tokenizer.model_max_length = min(tokenizer.model_max_length, _MOST_TOKENS)
    return tokenizer
