"""`/v1/models`: each model name stands for a kind of run."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from news_agent.contract.errors import ErrorCode, NewsAgentError

router = APIRouter()

_RUN_KINDS: dict[str, Literal["chat", "brief"]] = {
    "news-agent": "chat",
    "news-agent-brief": "brief",
}


class Model(BaseModel, frozen=True):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "news-agent"


class ModelList(BaseModel, frozen=True):
    object: Literal["list"] = "list"
    data: list[Model]


def run_kind(model: str) -> Literal["chat", "brief"]:
    if model not in _RUN_KINDS:
        message = f"There is no such model. Use {' or '.join(_RUN_KINDS)}."
        raise NewsAgentError(ErrorCode.MODEL_NOT_FOUND, message)
    return _RUN_KINDS[model]


@router.get("/models")
async def list_models() -> ModelList:
    return ModelList(data=[Model(id=name) for name in _RUN_KINDS])


@router.get("/models/{model}")
async def get_model(model: str) -> Model:
    run_kind(model)
    return Model(id=model)
