"""A local natural-language-inference model, from Hugging Face or a folder."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_common.files import ConfigError

_SETTING = "NEWS_AGENT_CHECK_MODEL"
_LONGEST_INPUT = 512


class Inference(NamedTuple):
    """Probabilities. A model with two labels never contradicts."""

    entailed: float
    contradicted: float


class EntailmentModel:
    def __init__(self, name: str) -> None:
        """Blocks while the model loads."""
        try:
            import torch
            from transformers import AutoModelForSequenceClassification, AutoTokenizer
        except ImportError:
            raise ConfigError(
                f"{_SETTING} needs the local-check extra: pip install 'news-agent[local-check]'"
            ) from None
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            # Half precision, in which many models are stored, is several times slower on a CPU.
            self._model = AutoModelForSequenceClassification.from_pretrained(
                name, dtype=torch.float32
            )
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise ConfigError(f"{_SETTING}: cannot load {name!r}: {cause}") from error
        self._model.requires_grad_(False)
        self._labels = [
            str(label).lower() for _, label in sorted(self._model.config.id2label.items())
        ]
        if "entailment" not in self._labels:
            raise ConfigError(
                f"{_SETTING}: {name!r} has no `entailment` among its labels {self._labels[:5]}."
            )
        # One thread: the tokenizer is not thread-safe, and waiting checks stay cancellable.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="entailment")

    async def infer(self, premise: str, hypothesis: str) -> Inference:
        loop = asyncio.get_running_loop()
        try:
            return await loop.run_in_executor(self._thread, self._infer, premise, hypothesis)
        except (RuntimeError, ValueError, IndexError, MemoryError) as error:
            message = f"The local model failed with {type(error).__name__}."
            raise NewsAgentError(ErrorCode.MODEL_UNAVAILABLE, message) from error

    def _infer(self, premise: str, hypothesis: str) -> Inference:
        inputs = self._tokenizer(
            premise, hypothesis, truncation=True, max_length=_LONGEST_INPUT, return_tensors="pt"
        )
        chances = self._model(**inputs).logits[0].softmax(-1).tolist()
        by_label = dict(zip(self._labels, chances, strict=True))
        return Inference(by_label["entailment"], by_label.get("contradiction", 0.0))
