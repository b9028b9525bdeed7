"""`evenfall schema`."""

from ..terminal.output import print_json


def schema(*, openapi: bool = False, json: bool = True) -> None:
    """Print JSON Schema for scenario files, which gives an editor completion and checks.

    Parameters
    ----------
    openapi
        Print the OpenAPI description of `serve --port` instead.
    json
        Accepted, since the output is JSON anyway.
    """
    from ...runtime.server.json_schema import scenario_schema
    from ...runtime.server.openapi import openapi as description

    print_json(description() if openapi else scenario_schema())
