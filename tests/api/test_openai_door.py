import openai
import pytest
from langchain_openai import ChatOpenAI

from news_agent.text.citations import cited_ids
from tests.api.calls import QUESTION, Closure, only_run, sdk
from tests.support.model import Gate, Reply
from tests.support.replies import cited_sentences, judge
from tests.support.web import Article

ASK = {"model": "news-agent", "messages": [{"role": "user", "content": QUESTION}]}


def streamed(client, **request):
    chunks = client.chat.completions.create(**ASK | request, stream=True)
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)


def test_the_two_models_are_listed(client):
    assert [model.id for model in client.models.list()] == ["news-agent", "news-agent-brief"]
    assert client.models.retrieve("news-agent").object == "model"


def test_a_completion_is_the_answer_with_annotations_and_usage(client, api):
    ignored = {"temperature": 0.2, "max_tokens": 5, "tools": [], "seed": 1}
    completion = client.chat.completions.create(**ASK, **ignored)
    answer = only_run(api)["answer"]
    message = completion.choices[0].message
    assert (message.content, completion.choices[0].finish_reason) == (answer["text"], "stop")
    assert completion.usage.total_tokens == answer["usage"]["total_tokens"] > 0
    urls = {f"[{source['id']}]": source["url"] for source in answer["sources"]}
    assert completion.news_agent["claims"] == answer["claims"]
    assert set(completion.news_agent["ignored"]) == {"temperature", "max_tokens", "seed"}
    assert message.annotations
    for citation in (annotation.url_citation for annotation in message.annotations):
        assert urls[message.content[citation.start_index : citation.end_index]] == citation.url


def test_a_stream_adds_up_to_the_same_completion(client, api):
    with client.chat.completions.stream(**ASK, stream_options={"include_usage": True}) as stream:
        completion = stream.get_final_completion()
    answer = only_run(api)["answer"]
    assert completion.choices[0].message.content.split() == answer["text"].split()
    assert completion.choices[0].message.annotations
    assert completion.usage.completion_tokens == answer["usage"]["output_tokens"]


def test_a_flagged_sentence_is_listed_after_the_streamed_answer(client, model):
    draft = "Port Veldra closed after 97 cranes collapsed [1]. Grain exports have been halted [1]."
    model.script("writer", draft)
    model.script("SentenceChecks", judge({"97 cranes": "unsupported"}))
    sent, rest = streamed(client).split("\n\n", 1)
    assert sent.strip() == draft
    assert "[unsupported] “Port Veldra closed after 97 cranes collapsed" in rest
    assert "Grain" not in rest


def test_a_reply_cut_off_at_its_cap_says_so(client, model):
    model.script("writer", Reply(finish="length"))
    assert client.chat.completions.create(**ASK).choices[0].finish_reason == "length"


def test_messages_become_history_instructions_and_the_question(client, api, model):
    parts = [{"type": "text", "text": QUESTION}]
    messages = [
        {"role": "system", "content": "Write for harbour pilots."},
        {"role": "user", "content": "I follow the grain trade."},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "tool", "content": "ignored", "tool_call_id": "1"},
        {"role": "user", "content": parts},
    ]
    client.chat.completions.create(model="news-agent", messages=messages)
    assert only_run(api)["query"] == QUESTION
    assert "harbour pilots" in model.calls("writer")[0].prompt
    assert "grain trade" in model.calls("FetchDecision")[0].prompt


def test_research_options_come_as_extra_fields(client, api):
    client.chat.completions.create(**ASK, extra_body={"as_of": "2001-01-01"})
    assert only_run(api)["answer"]["outcome"] == "nothing_found"


def test_a_brief_is_sent_only_when_final_with_chunks_until_then(gateway, model):
    gate = Gate()
    model.script("writer", Reply(gate=gate))
    texts = []
    with sdk(gateway) as client:
        for chunk in client.chat.completions.create(
            **ASK | {"model": "news-agent-brief"}, stream=True
        ):
            texts.append(chunk.choices[0].delta.content)
            if len(texts) == 3:
                gate.release()
    run = only_run(gateway)
    assert run["kind"] == "brief"
    assert list(filter(None, texts)) == [run["answer"]["text"]]


def test_a_front_ends_long_prompt_is_left_to_the_router(client, model, web):
    model.script("FetchDecision", {"task": "app_prompt", "fetch": False})
    title = '{"title": "Port closure"}'
    model.script("ApplicationReply", {"reply": title})
    prompt = f"### Task:\nGenerate a title.\n<chat_history>{QUESTION * 900}</chat_history>"
    text = streamed(client, messages=[{"role": "user", "content": prompt}])
    assert (text, web.searches) == (title, [])


def test_no_system_prompt_turns_off_search_or_checking(client, model):
    model.script("writer", "Port Veldra closed after 97 cranes collapsed [1].")
    system = "Be brief. " * 2000 + "Suggest three follow-up questions based on the conversation."
    messages = [{"role": "system", "content": system}, *ASK["messages"]]
    details = client.chat.completions.create(model="news-agent", messages=messages).news_agent
    assert details["sources"]
    assert details["claims"][0]["verdict"] != "supported"


def test_a_response_format_gives_cited_data_or_a_refusal(client, model):
    model.script("AnswerData", {"port": "Port Veldra", "ships": None})
    message = client.chat.completions.parse(**ASK, response_format=Closure).choices[0].message
    assert message.parsed == Closure(port="Port Veldra", ships=None)
    assert message.annotations
    model.script("AnswerData", {"port": 7})
    completion = client.chat.completions.parse(**ASK, response_format=Closure)
    assert completion.choices[0].message.parsed is None
    assert completion.news_agent["warnings"][0]["message"] in completion.choices[0].message.refusal


@pytest.mark.parametrize("stream", [False, True])
def test_the_nth_annotation_is_source_n(client, api, web, model, stream):
    more = "Port Veldra stayed shut today while engineers inspected the quay for cracks.\n"
    web.add(Article("Port Veldra closes after storm", more + "Divers will survey the port basin."))

    def last_source_first(request):
        return " ".join(reversed(cited_sentences(request.sources)[:2]))

    model.script("writer", last_source_first)
    if stream:
        with client.chat.completions.stream(**ASK) as chunks:
            message = chunks.get_final_completion().choices[0].message
    else:
        message = client.chat.completions.create(**ASK).choices[0].message
    answer = only_run(api)["answer"]
    urls = {source["id"]: source["url"] for source in answer["sources"]}
    assert (cited_ids(answer["text"]), cited_ids(message.content)) == ([2, 1], [1, 2])
    first, second = (annotation.url_citation for annotation in message.annotations)
    assert (first.url, second.url) == (urls[2], urls[1])
    assert first.title != second.title


def test_a_reused_brief_says_so_here_and_in_its_export(client, api):
    brief = ASK | {"model": "news-agent-brief"}
    first, second = (client.chat.completions.create(**brief) for _ in range(2))
    assert "reused" not in first.choices[0].message.content
    assert second.news_agent["cached_at"]
    assert "reused" in second.choices[0].message.content
    assert "reused" in api.get(f"/v1/runs/{second.news_agent['run_id']}/export").text


@pytest.mark.parametrize(
    ("headers", "field", "owner"),
    [({"X-User-Id": "head"}, "field", "head"), ({}, "field", "field"), ({}, None, "local")],
)
def test_the_user_is_the_header_else_the_field_else_local(anonymous, headers, field, owner):
    body = {"messages": [{"role": "user", "content": "Hello"}], "user": field}
    run = anonymous.post("/v1/chat/completions", json=body, headers=headers).headers["x-run-id"]
    assert anonymous.get(f"/v1/runs/{run}", headers={"X-User-Id": owner}).status_code == 200


@pytest.mark.parametrize(
    ("change", "raised", "code", "param"),
    [
        ({"model": "other"}, openai.NotFoundError, "model_not_found", None),
        ({"messages": []}, openai.BadRequestError, "invalid_request", "messages"),
        ({"messages": [{"role": "user"}]}, openai.BadRequestError, "invalid_request", "messages"),
        ({"extra_body": {"days": 0}}, openai.BadRequestError, "invalid_request", "days"),
        *(
            ({"extra_body": {name: value}}, openai.BadRequestError, "invalid_request", name)
            for name, value in [
                ("include_domain", ["a.example"]),
                ("exlude_domains", ["a.example"]),
                ("approve_plan", True),
                ("n", 2),
                ("tool_choice", "required"),
            ]
        ),
        ({"extra_body": {"nodes": ["none"]}}, openai.BadRequestError, "invalid_request", None),
    ],
)
def test_refusals_have_openais_shape(client, change, raised, code, param):
    with pytest.raises(raised) as caught:
        client.chat.completions.create(**ASK | change, stream=True)
    error = caught.value
    assert (error.type, error.code, error.param) == ("invalid_request_error", code, param)


def test_store_false_is_named_as_ignored(client):
    completion = client.chat.completions.create(**ASK, store=False)
    response = client.responses.create(model="news-agent", input=QUESTION, store=False)
    assert completion.news_agent["ignored"] == response.news_agent["ignored"] == ["store"]


def test_an_image_or_a_file_is_refused_in_any_turn(client, api):
    image = [
        {"type": "text", "text": "See this."},
        {"type": "image_url", "image_url": {"url": "x"}},
    ]
    with pytest.raises(openai.BadRequestError, match=r"image_url.*/v1/documents"):
        client.chat.completions.create(
            model="news-agent", messages=[{"role": "user", "content": image}, *ASK["messages"]]
        )
    file = [{"type": "input_text", "text": QUESTION}, {"type": "input_file", "file_id": "f"}]
    with pytest.raises(openai.BadRequestError, match="input_file"):
        client.responses.create(model="news-agent", input=[{"role": "user", "content": file}])
    assert api.get("/v1/runs").json()["items"] == []


def test_a_failed_run_is_an_error_that_the_sdk_does_not_repeat(client, api, web):
    web.fail_searches(400)
    with pytest.raises(openai.InternalServerError) as whole:
        client.chat.completions.create(**ASK)
    assert only_run(api)["status"] == "failed"
    with pytest.raises(openai.APIError) as midstream:
        streamed(client)
    assert whole.value.code == midstream.value.code == "search_unavailable"


def test_a_failure_after_the_reply_has_begun_is_in_the_body(gateway, model, web):
    gate = Gate()
    model.script("FetchDecision", Reply(gate=gate))
    web.fail_searches(400)
    with gateway.stream("POST", "/v1/chat/completions", json=ASK) as response:
        gate.release()
        response.read()
    assert (response.status_code, response.json()["error"]["code"]) == (200, "search_unavailable")


def test_langchain_streams_the_answer(api):
    chat = ChatOpenAI(
        model="news-agent",
        base_url=f"{api.base_url}/v1",
        api_key="-",
        default_headers={"X-User-Id": api.name},
    )
    text = "".join(chunk.content for chunk in chat.stream(QUESTION))
    assert text.split() == only_run(api)["answer"]["text"].split()
