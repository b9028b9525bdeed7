"""The HTTP host's description, made from the table of operations."""

from importlib.metadata import version
from typing import Any, get_args

from ...actors.operations.table import READS, WRITES
from ...actors.tick.notices import FIELDS_BY_KIND, NoticeKind
from .json_schema import Inputs, Results, Schema, needs_input
from .wire import METHODS, STATUS, Method

_SCHEMAS = "#/components/schemas/"
_IN_HEADER_OR_QUERY: list[Schema] = [{"bearer": []}, {"query": []}]


def _json(schema: Schema) -> Schema:
    return {"application/json": {"schema": schema}}


def _errors(*statuses: int) -> Schema:
    return {str(status): {"$ref": f"#/components/responses/Error{status}"} for status in statuses}


def _post(name: str, method: Method, inputs: Inputs, results: Results) -> Schema:
    summary, _, _ = method.doc.partition("\n\n")
    return {
        "operationId": name,
        "tags": ["reads" if name in READS else "writes" if name in WRITES else "clock"],
        "summary": " ".join(summary.split()),
        "description": method.doc,
        "requestBody": {
            "required": needs_input(method.request),
            "content": _json(inputs.of(method.request)),
        },
        "responses": {
            "200": {"description": "The result.", "content": _json(results.of(method.result))},
            **_errors(*STATUS.values()),
        },
    }


def _notice(results: Results) -> Schema:
    """Each kind has only its own fields."""

    def of_kind(kind: NoticeKind) -> Schema:
        fields = FIELDS_BY_KIND[kind]
        properties = {key: results.of(it) for key, it in fields.items()} | {"kind": {"const": kind}}
        return {"title": kind, "type": "object", "properties": properties, "required": list(fields)}

    return {"oneOf": [of_kind(kind) for kind in get_args(NoticeKind)]}


def _other_paths(results: Results) -> Schema:
    kinds = {"type": "array", "items": results.of(NoticeKind)}
    notices = {
        "operationId": "notices",
        "summary": "Server-sent events. The data of each is one notice, as JSON.",
        "security": _IN_HEADER_OR_QUERY,
        "parameters": [{"name": "kinds", "in": "query", "explode": False, "schema": kinds}],
        "responses": {
            "200": {
                "description": "The notices of each write that is saved from now on.",
                "content": {"text/event-stream": {"schema": {"$ref": f"{_SCHEMAS}Notice"}}},
            },
            **_errors(400, 401, 403),
        },
    }
    socket = {
        "operationId": "websocket",
        "summary": "JSON-RPC 2.0 over a WebSocket: every operation, and `subscribe`.",
        "security": _IN_HEADER_OR_QUERY,
        "responses": {"101": {"description": "The WebSocket is open."}, **_errors(401, 403)},
    }
    itself = {
        "operationId": "openapi",
        "summary": "This description.",
        "responses": {
            "200": {"description": "OpenAPI 3.1.", "content": _json({"type": "object"})},
            **_errors(401, 403),
        },
    }
    paths: Schema = {"notices": notices, "ws": socket, "openapi.json": itself}
    return {f"/v1/{name}": {"get": {"tags": ["service"], **it}} for name, it in paths.items()}


def _error_response(status: int) -> Schema:
    kinds = ", ".join(kind for kind, its_status in STATUS.items() if its_status == status)
    return {"description": f"An error: {kinds}.", "content": _json({"$ref": f"{_SCHEMAS}Error"})}


def openapi() -> dict[str, Any]:
    inputs, results = Inputs(_SCHEMAS), Results(_SCHEMAS)
    paths = {
        f"/v1/{name}": {"post": _post(name, method, inputs, results)}
        for name, method in METHODS.items()
    }
    paths |= _other_paths(results)
    error = {
        "type": "object",
        "properties": {"kind": {"type": "string", "enum": [*STATUS]}, "message": results.of(str)},
        "required": ["kind", "message"],
    }
    schemas = {
        "Error": {"type": "object", "properties": {"error": error}, "required": ["error"]},
        "Notice": _notice(results),
        **inputs.definitions,
        **results.definitions,
    }
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Evenfall",
            "version": version("evenfall"),
            "description": "One world, as `evenfall serve --port` offers it.",
        },
        "security": [{"bearer": []}],
        "paths": paths,
        "components": {
            "schemas": dict(sorted(schemas.items())),
            "responses": {f"Error{status}": _error_response(status) for status in STATUS.values()},
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "query": {"type": "apiKey", "in": "query", "name": "token"},
            },
        },
    }
