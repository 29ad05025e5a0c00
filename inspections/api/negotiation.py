"""The formats of requests and answers."""

import json
from collections.abc import Iterable
from typing import Any

from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request


class SafeJSONParser(JSONParser):
    """Refuses JSON that is well formed, but could be neither stored nor quoted in an answer."""

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            data = super().parse(*args, **kwargs)
            json.dumps(data, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise ParseError("This JSON holds half of a surrogate pair.") from None
        except RecursionError:
            raise ParseError("This JSON is nested too deeply.") from None
        return data


class ByAddress(DefaultContentNegotiation):
    """Ignores Accept: a tool that asks for `text/csv` gets that or a readable error, not 406."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
