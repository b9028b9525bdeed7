"""Options that several commands take."""

from typing import Annotated

from cyclopts import Parameter

SetOption = Annotated[list[str] | None, Parameter(name="--set")]
Who = Annotated[list[str] | None, Parameter(consume_multiple=True, json_list=False)]
