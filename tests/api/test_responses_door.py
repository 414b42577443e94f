import openai
import pytest
from langchain_openai import ChatOpenAI
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

from tests.api.calls import QUESTION, Closure, only_run, sdk
from tests.support.model import Reply

ASK = {"model": "news-agent", "input": QUESTION}


def test_a_response_is_cited_and_the_next_continues_its_thread(client, api, model):
    first = client.responses.create(**ASK, instructions="For pilots.", metadata={"desk": "ports"})
    Response.model_validate(first.to_dict())
    [citation] = first.output[0].content[0].annotations
    assert first.output_text[citation.start_index : citation.end_index] == "[1]"
    assert citation.url == only_run(api)["answer"]["sources"][0]["url"]
    assert first.metadata == only_run(api)["metadata"] == {"desk": "ports"}
    assert "For pilots." in model.calls("writer")[0].prompt

    second = client.responses.create(**ASK, previous_response_id=first.id)
    assert second.news_agent["thread_id"] == first.news_agent["thread_id"]
    assert "two cranes" in model.calls("FetchDecision")[1].prompt


def test_a_stream_fits_the_sdks_types_and_adds_up_to_the_response(client):
    events = list(client.responses.create(**ASK, stream=True))
    for event in events:
        TypeAdapter(ResponseStreamEvent).validate_python(event.to_dict())
    assert [event.sequence_number for event in events] == list(range(len(events)))
    text = "".join(event.delta for event in events if event.type == "response.output_text.delta")
    assert "[1]" in text
    assert text == events[-1].response.output_text


def test_a_text_format_gives_data_or_a_refusal(client, model):
    model.script("AnswerData", {"port": "Port Veldra", "ships": None})
    with client.responses.stream(**ASK, text_format=Closure) as stream:
        assert stream.get_final_response().output_parsed == Closure(port="Port Veldra", ships=None)
    model.script("AnswerData", {"port": 7})
    with client.responses.stream(**ASK, text_format=Closure) as stream:
        assert "no `data`" in stream.get_final_response().output[0].content[0].refusal


def test_the_filters_of_a_web_search_tool_are_honoured(client):
    tool = {"type": "web_search", "filters": {"allowed_domains": ["elsewhere.example"]}}
    assert client.responses.create(**ASK, tools=[tool]).news_agent["sources"] == []


def test_another_users_response_does_not_exist(client, agent):
    response = client.responses.create(**ASK)
    named = [{"id": response.output[0].id}, {"role": "user", "content": QUESTION}]
    with agent.user() as other, sdk(other) as stranger:
        for change in ({"previous_response_id": response.id}, {"input": named}):
            with pytest.raises(openai.NotFoundError):
                stranger.responses.create(**ASK | change)


def test_a_cut_off_or_failed_run_says_so(client, model, web):
    model.script("writer", Reply(finish="length"))
    assert client.responses.create(**ASK).incomplete_details.reason == "max_output_tokens"
    web.fail_searches(400)
    with pytest.raises(openai.APIError) as caught:
        list(client.responses.create(**ASK | {"input": "Any other news?"}, stream=True))
    assert caught.value.code == "search_unavailable"


def test_langchain_streams_a_response(api):
    chat = ChatOpenAI(
        model="news-agent", base_url=f"{api.base_url}/v1", api_key="-", use_responses_api=True
    )
    assert "[1]" in "".join(chunk.text for chunk in chat.stream(QUESTION))
