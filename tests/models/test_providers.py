"""The manual's recipes, with only the host replaced, against servers of each protocol."""

import io
import re
import ssl
from pathlib import Path

import pytest
import trustme
from dotenv import dotenv_values

from news_agent.cli.diagnosis import _models as diagnose
from news_agent.models import ContentRefused, ModelMisconfigured, Models, ModelUnavailable
from news_agent.models.metering import Meter
from news_agent.settings import Settings
from news_common.files import ConfigError
from tests.models.asking import QUESTION, TOOLS, decide, new_run, write
from tests.models.native import ARGUMENTS, NativeServer

MANUAL = (Path(__file__).parents[2] / "docs/models-and-tools.md").read_text()
RECIPES = dict(re.findall(r"^# (.+)\n((?:[A-Z_]+=.*\n)+)", MANUAL, re.MULTILINE))
VERSION = "?api-version=2025-04-01-preview"
# Where the writer's request goes, and the header that holds the key.
EXPECTED = {
    "OpenAI": ("/v1/chat/completions", "authorization"),
    "Azure OpenAI": ("/openai/v1/chat/completions", "api-key"),
    "Azure OpenAI, by a deployment's address": (
        f"/openai/deployments/news/chat/completions{VERSION}",
        "api-key",
    ),
    "Anthropic": ("/v1/messages", "authorization"),
    "Gemini": (
        "/v1beta/models/gemini-3.5-flash:streamGenerateContent?alt=sse",
        "x-goog-api-key",
    ),
    "Groq": ("/openai/v1/chat/completions", "authorization"),
    "OpenRouter": ("/api/v1/chat/completions", "authorization"),
    "Ollama": ("/v1/chat/completions", None),
    "Ollama on the host, from inside compose": ("/v1/chat/completions", None),
}


@pytest.fixture
def native():
    with NativeServer() as server:
        yield server


def recipe(name, native, **more):
    text = re.sub(r"https?://[^/\n]+", native.url, RECIPES[name]).replace("...", "secret")
    defaults = {"ANTHROPIC_BASE_URL": native.url, "GOOGLE_GEMINI_BASE_URL": native.url}
    if name == "OpenAI":
        defaults["OPENAI_BASE_URL"] = f"{native.url}/v1"
    return Settings.load(defaults | dotenv_values(stream=io.StringIO(text)), **more)


@pytest.mark.parametrize("name", EXPECTED)
async def test_a_recipe_writes_decides_calls_tools_and_counts(native, name):
    settings = recipe(name, native)
    prices = [f"{model}=10/100/1/20" for model in (settings.main_model, settings.small_model)]
    meter = Meter(100_000)
    async with Models.open(settings.model_copy(update={"model_prices": prices})) as models:
        run = models.for_run(meter)
        assert await write(run) == ("The port closed.", False)
        assert (await decide(run)).queries == ["port"]
        (call,) = await run.choose_tools(QUESTION, TOOLS, step="research")

    assert (call.name, call.arguments) == ("docs__find", ARGUMENTS)
    written, decided, _ = native.received
    path, key_header = EXPECTED[name]
    assert written.path == path
    assert not key_header or written.headers[key_header].endswith("secret")
    assert '"queries"' in str(decided.body).replace("'", '"')
    # Gemini has no price for writing to its cache.
    cost = 400 * 10 + 600 + 2000 if name == "Gemini" else 100 * 10 + 600 + 300 * 20 + 2000
    for step in meter.usage().steps:
        assert (step.input_tokens, step.output_tokens) == (1000, 20)
        assert step.cost == pytest.approx(cost / 1e6)


async def test_azure_with_a_version_is_asked_at_each_deployment(native):
    settings = recipe("Azure OpenAI", native, azure_api_version=VERSION.partition("=")[2])
    async with Models.open(settings) as models:
        await decide(new_run(models))

    (request,) = native.received
    assert request.path == f"/openai/deployments/{settings.small_model}/chat/completions{VERSION}"
    assert "max_tokens" not in request.body


@pytest.mark.parametrize(("name", "finish"), [("Anthropic", "refusal"), ("Gemini", "SAFETY")])
async def test_a_providers_own_filter_is_named(native, name, finish):
    native.finish = finish
    async with Models.open(recipe(name, native)) as models:
        with pytest.raises(ContentRefused):
            await decide(new_run(models))
    assert len(native.received) == 1


@pytest.mark.parametrize("call", [decide, write])
@pytest.mark.parametrize(
    ("name", "status", "error", "raised", "words"),
    [
        ("Anthropic", 401, {"type": "authentication_error"}, ModelMisconfigured, "ANTHROPIC_API_K"),
        ("Anthropic", 529, {"type": "overloaded_error"}, ModelUnavailable, "HTTP 529"),
        ("Gemini", 400, {"message": "API key not valid."}, ModelMisconfigured, "GOOGLE_API_KEY"),
        ("Gemini", 503, {"status": "UNAVAILABLE"}, ModelUnavailable, "HTTP 503"),
        ("Azure OpenAI", 404, {"code": "DeploymentNotFound"}, ModelMisconfigured, "has no model"),
    ],
)
async def test_a_providers_errors_are_read(native, call, name, status, error, raised, words):
    native.failure = (status, {"error": error})
    async with Models.open(recipe(name, native, model_retries=0)) as models:
        with pytest.raises(raised, match=words):
            await call(new_run(models))
    assert len(native.received) == 1


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"main_model": "anthropic:claude"}, "ANTHROPIC_API_KEY"),
        ({"main_model": "azure:news"}, "AZURE_OPENAI_ENDPOINT"),
        ({"fallback_model": "spare"}, "no main one"),
        ({"openai_base_url": "http://127.0.0.1/openai/deployments/news"}, "OPENAI_API_VERSION"),
    ],
)
async def test_half_a_recipe_stops_the_start(values, named):
    with pytest.raises(ConfigError, match=named):
        async with Models.open(Settings(**values)):
            pass


async def test_calls_go_through_the_proxy_unless_the_server_is_near(
    native, server, open_models, monkeypatch
):
    monkeypatch.setenv("http_proxy", native.url)
    monkeypatch.setenv("no_proxy", "example.org")
    models = await open_models(small_base_url="http://models.invalid/v1")

    await decide(new_run(models))
    await write(new_run(models))

    assert [r.path for r in native.received] == ["http://models.invalid/v1/chat/completions"]
    assert len(server.requests) == 1


async def test_doctor_names_an_unknown_authority_and_ssl_cert_file_mends_it(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with NativeServer(tls) as native:
        settings = Settings(openai_base_url=f"{native.url}/v1")
        main, _ = await diagnose(settings)
        assert not main.ok
        assert re.search("TLS failed.*issuer certificate.*SSL_CERT_FILE", main.detail)

        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        with pytest.raises(ConfigError, match="SSL_CERT_FILE"):
            await diagnose(settings)

        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        assert (await diagnose(settings))[0].ok
