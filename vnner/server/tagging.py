"""Defines the routes of `vnner serve`."""

import asyncio
from collections.abc import Callable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field, ValidationError, model_validator
from starlette.requests import ClientDisconnect

from vnner.document import Entity
from vnner.masking.masker import Masker
from vnner.server.hosting import JsonResponse, new_app
from vnner.tagger import Tagger, load
from vnner.tagging.combination import Types

Record = dict[str, Any]

# Up to this many characters take less time to tag than to hand over to another thread.
_SHORT_REQUEST = 1_000
_EXPECTED_BODY = 'Send an object with either "text" or "texts".'


class Texts(BaseModel, extra="forbid"):
    """Give one text to get one record, or several texts to get a list of records."""

    text: str | None = None
    texts: list[str] | None = Field(None, max_length=10_000)

    @model_validator(mode="before")
    @classmethod
    def _has_one_field(cls, body: object) -> object:
        if not isinstance(body, dict) or (body.get("text") is None) == (body.get("texts") is None):
            raise ValueError(_EXPECTED_BODY)
        return body


class MaskedText(BaseModel):
    text: str


class TaggedText(BaseModel):
    """Offsets count Unicode code points. With --values, entities have further fields."""

    text: str
    entities: list[Entity]


def tagging_app(whole: Tagger, types: Types, model_name: str, version: str) -> FastAPI:
    """Builds the server. `whole` must find every type, as masking uses unhidden types too."""
    tagger = load(whole, types=types and Masker(whole, types=types).labels)
    app = new_app("serve.html")
    app.version = version

    def entities(texts: list[str]) -> list[Record]:
        """Finds the entities in each text."""
        return [document.to_dict() for document in tagger.tag_many(texts)]

    def mask(texts: list[str]) -> list[Record]:
        """Replaces entities with placeholders such as [PER_1], which each text numbers anew."""
        return [{"text": Masker(whole, types=types).mask(text)} for text in texts]

    _add_route(app, entities, TaggedText | list[TaggedText])
    _add_route(app, mask, MaskedText | list[MaskedText])

    @app.get("/health")
    async def health() -> Record:
        """Names the model and its entity types."""
        return {"status": "ok", "model": model_name, "types": tagger.labels, "vnner": version}

    return app


def _add_route(app: FastAPI, process: Callable[[list[str]], list[Record]], result: Any) -> None:
    process(["Huế"])  # The kernels are loaded now, so that the first request is fast too.
    batcher = _Batcher(process)

    async def respond(request: Request) -> Response:
        try:  # Parsing the body here is faster, and lets curl work without a Content-Type.
            body = Texts.model_validate(await request.json())
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from None
        except (ValueError, RecursionError, ClientDisconnect):
            return JsonResponse({"detail": f"the body is not valid JSON. {_EXPECTED_BODY}"}, 422)
        if body.text is None:
            return JsonResponse(await run_in_threadpool(process, body.texts or []))
        if len(body.text) > _SHORT_REQUEST:
            return JsonResponse((await run_in_threadpool(process, [body.text]))[0])
        return JsonResponse(await batcher.submit(body.text))

    content = {"application/json": {"schema": Texts.model_json_schema()}}
    app.router.add_api_route(
        f"/{process.__name__}",
        respond,
        methods=["POST"],
        route_class_override=_DirectRoute,
        name=process.__name__,
        description=process.__doc__,
        response_model=result,
        openapi_extra={"requestBody": {"required": True, "content": content}},
    )


class _DirectRoute(APIRoute):
    """Passes the request straight to its function, without FastAPI's dependency injection."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        return self.endpoint


class _Batcher:
    """Processes together the texts that arrive in one turn of the event loop."""

    def __init__(self, process: Callable[[list[str]], list[Record]]) -> None:
        self._process = process
        self._texts: list[str] = []
        self._records: asyncio.Task[list[Record]]

    async def submit(self, text: str) -> Record:
        if not self._texts:
            self._records = asyncio.create_task(self._process_waiting())
        position = len(self._texts)
        self._texts.append(text)
        return (await self._records)[position]

    async def _process_waiting(self) -> list[Record]:
        texts, self._texts = self._texts, []
        return self._process(texts)
