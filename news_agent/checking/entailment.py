"""A local model that tells whether a text bears out a sentence, from Hugging Face or a folder."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_common.files import ConfigError

_SETTING = "NEWS_AGENT_CHECK_MODEL"
_LONGEST_INPUT = 512
# Part of the model's work is the same for every input, and is done once for a batch.
_BATCH = 8
# Grounding models such as MiniCheck and FactCG leave their two labels unnamed: 1 is "supported".
_ENTAILED = ("entailment", "supported", "consistent")
_UNNAMED = (["label_0", "label_1"], ["0", "1"])


class Inference(NamedTuple):
    """Probabilities. A model with two labels never contradicts."""

    entailed: float
    contradicted: float


class EntailmentModel:
    def __init__(self, name: str) -> None:
        """Load the model, which blocks."""
        try:
            import torch
            from transformers import AutoModelForSequenceClassification, AutoTokenizer
        except ImportError:
            raise ConfigError(
                f"{_SETTING} needs the local-check extra: pip install '.[local-check]'"
            ) from None
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            # Half precision, in which many models are stored, is several times slower on a CPU.
            self._model, loaded = AutoModelForSequenceClassification.from_pretrained(
                name, dtype=torch.float32, output_loading_info=True
            )
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise ConfigError(f"{_SETTING}: cannot load {name!r}: {cause}") from error
        if loaded["missing_keys"]:
            # It would be given a random classifier, with two unnamed labels.
            raise ConfigError(f"{_SETTING}: {name!r} was not trained to classify pairs of texts.")
        self._model.requires_grad_(False)
        labels = [str(label).lower() for _, label in sorted(self._model.config.id2label.items())]
        named = [at for at, label in enumerate(labels) if label in _ENTAILED]
        if not named and labels not in _UNNAMED:
            raise ConfigError(
                f"{_SETTING}: {name!r} has the labels {labels[:5]}. One must be `entailment` or "
                "`supported`, unless there are two unnamed ones."
            )
        self._entailed = named[0] if named else 1
        self._contradicted = [at for at, label in enumerate(labels) if label == "contradiction"]
        # One thread: the tokenizer is not thread-safe, and waiting checks stay cancellable.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="entailment")

    async def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """Weigh each pair of a premise and a hypothesis."""
        loop = asyncio.get_running_loop()
        by_length = sorted(dict.fromkeys(pairs), key=lambda pair: len(pair[0]) + len(pair[1]))
        found: dict[tuple[str, str], Inference] = {}
        for at in range(0, len(by_length), _BATCH):
            batch = by_length[at : at + _BATCH]
            try:
                inferences = await loop.run_in_executor(self._thread, self._infer, batch)
            except (RuntimeError, ValueError, IndexError, MemoryError) as error:
                message = f"The local model failed with {type(error).__name__}."
                raise NewsAgentError(ErrorCode.MODEL_UNAVAILABLE, message) from error
            found.update(zip(batch, inferences, strict=True))
        return [found[pair] for pair in pairs]

    def _infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        inputs = self._tokenizer(
            [premise for premise, _ in pairs],
            [hypothesis for _, hypothesis in pairs],
            padding=True,
            truncation=True,
            max_length=_LONGEST_INPUT,
            return_tensors="pt",
        )
        return [
            Inference(chances[self._entailed], sum(chances[at] for at in self._contradicted))
            for chances in self._model(**inputs).logits.softmax(-1).tolist()
        ]
