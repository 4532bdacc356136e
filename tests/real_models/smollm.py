"""The small model that the tests run, and a GGUF file made from it.

`python -m tests.real_models.smollm` makes the file if need be, and prints its path.
"""

import json
import threading

from platformdirs import user_cache_path

from atc_core.clients.hub import local_path

HF = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
# The Makefile keeps the compiled wheel and llama.cpp's server here too.
CACHE = user_cache_path("atc-assist-tests", appauthor=False)


def folder():
    return local_path(HF, threading.Event())


def gguf_file():
    """Rename the file with any change to the converter, or the old one stays in use."""
    path = CACHE / "smollm2-135m-instruct-q8_0.gguf"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".part")
        _convert(folder(), draft)
        draft.replace(path)
    return path


def _convert(source, target):
    import gguf

    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(writer, source)
    _add_weights(writer, source, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer, source):
    from gguf import SpecialVocab, TokenType

    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types([TokenType.CONTROL if i in special else TokenType.NORMAL for i in range(len(ids))])
    SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)


def _add_weights(writer, source, config):
    import gguf
    from safetensors.torch import load_file

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in load_file(source / "model.safetensors").items():
        weights = tensor.float().numpy()
        if heads := rotated.get(name.split(".")[-2]):
            # transformers rotates the two halves of a head; llama.cpp, neighbouring pairs.
            weights = weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)


if __name__ == "__main__":
    print(gguf_file())
