"""`output_schema`."""

import json

import pytest

from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION, strike

COUNT = {"type": ["integer", "null"]}
SCHEMA = {
    "type": "object",
    "properties": {"dockers": COUNT, "ships": COUNT, "port": {"type": ["string", "null"]}},
    "required": ["dockers", "ships", "port"],
}
DOUBLING = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}
DOUBLING["d40"] = {}


def test_data_is_drawn_only_from_supported_sentences(user, web, model):
    web.add(strike())
    model.script(
        "writer", f"{STRIKE_FACT} [1]. The strike has left 95 container ships waiting [1]."
    )
    model.script("AnswerData", {"dockers": 1200, "ships": 95, "port": "Port Halvern"})
    answer = user.ask(STRIKE_QUESTION, output_schema=SCHEMA).answer
    assert answer["data"] == {"dockers": 1200, "ships": None, "port": "Port Halvern"}
    assert "95" not in model.calls("AnswerData")[0].prompt


def test_an_unknown_is_left_out_where_null_is_not_allowed(user, web, model):
    web.add(strike())
    place = {
        "type": "object",
        "properties": {"name": {"type": "string"}, "mayor": {"type": "string"}},
    }
    schema = {
        "properties": {
            "dockers": {"type": "integer"},
            "ships": {"type": "integer"},
            "cranes": COUNT,
            "places": {"type": "array", "items": {"anyOf": [place, {"type": "string"}]}},
        }
    }
    places = [{"name": "Port Halvern", "mayor": "Ansa Korv"}, "Lake Ostrey"]
    model.script("AnswerData", {"dockers": 1200, "ships": None, "cranes": None, "places": places})
    answer = user.ask(STRIKE_QUESTION, output_schema=schema).answer
    assert answer["data"] == {"dockers": 1200, "cranes": None, "places": [{"name": "Port Halvern"}]}


def test_data_that_does_not_fit_is_asked_for_again_and_then_withheld(user, web, model):
    web.add(strike())
    model.script("AnswerData", {"dockers": "many"})
    log = user.ask(STRIKE_QUESTION, output_schema=SCHEMA)
    assert (log.answer["data"], log.warnings) == (None, ["data_invalid"])
    assert len(model.calls("AnswerData")) == 2


@pytest.mark.parametrize(("depth", "is_valid"), [(3, True), (40, False)])
def test_a_recursive_schema_gets_bounded_work(user, web, model, depth, is_valid):
    web.add(strike())
    data = {}
    for _ in range(depth):
        data = {"a": data}
    model.script("AnswerData", data)
    schema = {"type": "object", "properties": {"a": {"allOf": [{"$ref": "#"}] * 2}}}
    log = user.ask(STRIKE_QUESTION, output_schema=schema)
    assert log.answer["data"] == (data if is_valid else None)


@pytest.mark.parametrize(("port", "is_valid"), [("a" * 60, True), ("a" * 60 + "!", False)])
def test_a_pattern_that_backtracks_without_end_is_still_applied(user, web, model, port, is_valid):
    web.add(strike())
    data = {"inner": {"port": port}}
    model.script("AnswerData", json.dumps(data))
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "properties": {"port": {"pattern": "^(a+)+$"}, "inner": {"$ref": "#"}},
    }
    log = user.ask(STRIKE_QUESTION, output_schema=schema)
    assert log.answer["data"] == (data if is_valid else None)


def test_nothing_found_gives_nulls(user):
    answer = user.ask(STRIKE_QUESTION, output_schema=SCHEMA).answer
    assert answer["data"] == {"dockers": None, "ships": None, "port": None}


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"type": "objct"}, "not a valid JSON Schema"),
        ({"properties": {"a": {"$ref": "http://127.0.0.1:9/a.json"}}}, "must begin with #"),
        ({"properties": {"a": {"$ref": "#/$defs/missing"}}}, "leads nowhere"),
        ({"$ref": "#"}, "only to itself"),
        ({"$defs": DOUBLING, "$ref": "#/$defs/d0"}, "expanded"),
        ({"$defs": DOUBLING, "properties": {"a": {"$ref": "#/$defs/d0"}}}, "expanded"),
        ({"pattern": "(?=a)b"}, "look-around"),
        ({"patternProperties": {"^a": {}}}, "patternProperties"),
        ({"anyOf": [{"pattern": f"a{n}"} for n in range(17)]}, "over 16 patterns"),
        ({"description": "x" * 20_000}, "NEWS_AGENT_MAX_SCHEMA_BYTES"),
    ],
)
def test_an_unusable_schema_is_refused(user, schema, cause):
    reply = user.post("/v1/runs", json={"query": "News?", "output_schema": schema})
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]


def test_a_schema_needs_a_model(extractive_user):
    reply = extractive_user.post("/v1/runs", json={"query": "News?", "output_schema": SCHEMA})
    assert reply.status_code == 422
    assert "needs a model" in reply.json()["detail"]
