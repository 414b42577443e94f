"""Schemas as strict servers want them, and replies bent to fit them."""

from functools import cache
from typing import Any

from pydantic import BaseModel

from news_agent.models.calls import Format, JsonSchema

# Strict mode refuses some of these, and local servers unroll length limits into huge grammars.
_LEFT_OUT = {"title", "default", "examples", "minLength", "maxLength", "uniqueItems"}
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


@cache
def schema_of(model: type[BaseModel]) -> JsonSchema:
    """With references resolved, which small models and simple servers follow better."""
    schema = model.model_json_schema()
    resolved: JsonSchema = _resolve(schema, schema.pop("$defs", {}))
    return resolved


@cache
def format_of(model: type[BaseModel]) -> Format:
    return Format(model.__name__, _strict(schema_of(model)), strict=True)


def _resolve(node: Any, definitions: JsonSchema) -> Any:
    if isinstance(node, list):
        return [_resolve(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    return {key: _resolve(part, definitions) for key, part in node.items() if key != "$ref"}


def _strict(schema: JsonSchema) -> JsonSchema:
    strict = {key: part for key, part in schema.items() if key not in _LEFT_OUT}
    if "properties" in schema:
        strict["properties"] = {name: _strict(part) for name, part in schema["properties"].items()}
        strict |= {"required": list(schema["properties"]), "additionalProperties": False}
    if "items" in schema:
        strict["items"] = _strict(schema["items"])
    if "anyOf" in schema:
        strict["anyOf"] = [_strict(option) for option in schema["anyOf"]]
    return strict


def fit(value: Any, schema: JsonSchema) -> Any:
    """Mend slips whose meaning is plain. What is left is for validation to judge."""
    if options := schema.get("anyOf"):
        kinds = [option for option in options if option.get("type") != "null"]
        return fit(value, kinds[0]) if value is not None and len(kinds) == 1 else value
    if "enum" in schema and isinstance(value, str):
        return {str(name).lower(): name for name in schema["enum"]}.get(
            value.strip().lower(), value
        )
    match schema.get("type"), value:
        case "array", None | "":
            return []
        case "array", _:
            items = value if isinstance(value, list) else [value]
            kept = [fit(item, schema.get("items", {})) for item in items if item is not None]
            return kept[: schema.get("maxItems")]
        case "object", dict() if "properties" in schema:
            return _fit_object(value, schema)
        case "string", str() | int() | float():
            return str(value)[: schema.get("maxLength")]
        case "boolean", str():
            return _TRUTH.get(value.strip().lower(), value)
    return value


def _fit_object(value: dict[str, Any], schema: JsonSchema) -> dict[str, Any]:
    fitted = {}
    for name, part in schema["properties"].items():
        item = fit(value.get(name), part)
        nullable = {"type": "null"} in part.get("anyOf", ())
        unusable = (item is None and not nullable) or item not in part.get("enum", [item])
        has_default = name not in schema.get("required", ())
        if not (has_default and (unusable or name not in value)):
            fitted[name] = item
    return fitted
