"""The routes that speak OpenAI's protocols."""

from fastapi import APIRouter

from news_agent.api.openai_door import chat, models, responses

router = APIRouter(prefix="/v1", tags=["OpenAI-compatible"])
for part in (models, chat, responses):
    router.include_router(part.router)
