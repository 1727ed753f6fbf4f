"""A small tuned BERT that scores sentences. Importing transformers for it would take seconds."""

import json
from collections.abc import Mapping, Sequence

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from rapback.engine.model.source import fetch

_FILES = ["config.json", "tokenizer.json", "model.safetensors"]
_BATCH = 16
_MOST_TOKENS = 128


class Classifier:
    """Holds no state between calls, so threads may share one."""

    def __init__(self, name: str, tuning: Mapping[str, Tensor]) -> None:
        """`tuning` has a `head`, and a low-rank change, `down` then `up`, to some linear layers."""
        folder = fetch(name, _FILES)
        self._config = json.loads((folder / "config.json").read_text())
        self._weights = load_file(folder / "model.safetensors")
        self._tuning = tuning
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._tokenizer.encode_special_tokens = True

    def __call__(self, texts: Sequence[str]) -> Tensor:
        """Give each text's log odds."""
        tokens = [torch.tensor(self._tokenizer.encode(text).ids) for text in texts]
        odds = torch.empty(len(texts))
        order = torch.tensor([len(row) for row in tokens]).argsort(stable=True)
        for batch in order.split(_BATCH):
            rows = [tokens[at] for at in batch]
            ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
            real = ids >= 0
            states = self._states(ids.clamp_min(0), real)
            mean = (states * real[..., None]).sum(1) / real.sum(1, keepdim=True)
            odds[batch] = mean @ self._tuning["head.weight"] + self._tuning["head.bias"]
        return odds

    def _states(self, ids: Tensor, real: Tensor) -> Tensor:
        words, places, kinds = (
            self._weights[f"embeddings.{table}_embeddings.weight"]
            for table in ("word", "position", "token_type")
        )
        states = self._norm("embeddings", words[ids] + places[: ids.shape[1]] + kinds[0])
        for index in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{index}"
            query, key, value = (  # [texts, heads, tokens, head size]
                self._linear(f"{layer}.attention.self.{part}", states)
                .unflatten(2, (self._config["num_attention_heads"], -1))
                .transpose(1, 2)
                for part in ("query", "key", "value")
            )
            heard = functional.scaled_dot_product_attention(query, key, value, real[:, None, None])
            states = self._add(
                f"{layer}.attention.output", states, heard.transpose(1, 2).flatten(2)
            )
            wide = functional.gelu(self._linear(f"{layer}.intermediate.dense", states))
            states = self._add(f"{layer}.output", states, wide)
        return states

    def _add(self, name: str, states: Tensor, change: Tensor) -> Tensor:
        return self._norm(name, states + self._linear(f"{name}.dense", change))

    def _linear(self, name: str, rows: Tensor) -> Tensor:
        weight, bias = (self._weights[f"{name}.{part}"] for part in ("weight", "bias"))
        result = functional.linear(rows, weight, bias)
        if f"{name}.down" not in self._tuning:
            return result
        return result + rows @ self._tuning[f"{name}.down"] @ self._tuning[f"{name}.up"]

    def _norm(self, name: str, rows: Tensor) -> Tensor:
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(
            rows, weight.shape, weight, bias, self._config["layer_norm_eps"]
        )
