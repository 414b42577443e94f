"""What a newer service may send."""

from typing import Literal, get_args, get_origin

import pytest
from pydantic import BaseModel, ValidationError

import news_agent
from news_agent.contract.requests import RunRequest


def lists_values(annotation):
    return get_origin(annotation) is Literal or any(map(lists_values, get_args(annotation)))


def refuses(model, field):
    errors = []
    try:
        model.model_validate({field: "from_a_newer_service"})
    except ValidationError as error:
        errors = error.errors()
    return any(error["loc"][:1] == (field,) and "literal" in error["type"] for error in errors)


def test_every_listed_field_of_a_reply_is_open():
    exported = [getattr(news_agent, name) for name in news_agent.__all__]
    fields = [
        (model, name)
        for model in exported
        if isinstance(model, type) and issubclass(model, BaseModel)
        if model.__module__.startswith("news_agent.contract") and model is not news_agent.Edit
        for name, field in model.model_fields.items()
        # An event of an unknown type is passed over whole.
        if lists_values(field.annotation) and name != "type"
    ]
    assert {(news_agent.Run, "kind"), (news_agent.Watch, "depth")} <= set(fields)
    assert [field for field in fields if refuses(*field)] == []
    assert refuses(RunRequest, "kind")


@pytest.mark.filterwarnings("error")
def test_an_unknown_value_is_kept_as_text():
    line = '{"type":"done","status":"archived"}'
    assert news_agent.DoneEvent.model_validate_json(line).model_dump_json() == line
