"""The serving routes, as steps that Flask and the front both follow: parse, act, render."""

from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from upperhand.contract.limits import BATCH_ITEMS
from upperhand.contract.problems import Problem, decode, invalid
from upperhand.contract.serving import Batch, ChooseRequest, RewardRequest
from upperhand.web.replies import JSON, Reply, encode, refusal


class Endpoint(NamedTuple):
    route: str
    parse: Callable[[str, bytes], list[Any]]
    """From the path and body to the engine's requests. Raises a Problem."""
    render: Callable[[str, list[Any]], Reply]
    """From the path and the engine's results to the reply."""
    refuse: Callable[[str, Problem], Reply] = lambda path, problem: refusal(problem)


_batches = msgspec.json.Decoder(Batch[msgspec.Raw])


def _pair(verb: str, request_type: type) -> tuple[Endpoint, Endpoint]:
    decoder: msgspec.json.Decoder[Any] = msgspec.json.Decoder(request_type)

    def parse_item(item: msgspec.Raw) -> object:
        try:
            return decode(decoder, item)
        except Problem as problem:
            return problem.with_traceback(None)

    def parse_batch(path: str, body: bytes) -> list[Any]:
        items = decode(_batches, body).requests
        if len(items) > BATCH_ITEMS:
            detail = f"`requests` has {len(items):,} items. Send at most {BATCH_ITEMS:,} at a time."
            raise Problem(413, "too_large", detail)
        return [parse_item(item) for item in items]

    return (
        Endpoint(f"/{verb}", lambda path, body: [decode(decoder, body)], _render_one),
        Endpoint(f"/{verb}/batch", parse_batch, _render_batch),
    )


def _render_one(path: str, results: list[Any]) -> Reply:
    [result] = results
    return refusal(result) if isinstance(result, Problem) else Reply(200, JSON, encode(result))


def _render_batch(path: str, results: list[Any]) -> Reply:
    # If nothing at all could be stored, say so where proxies and retrying clients look.
    if results and all(isinstance(result, Problem) and result.status == 503 for result in results):
        return refusal(results[0])
    return Reply(200, JSON, encode({"results": results}))


ENDPOINTS = (*_pair("choose", ChooseRequest), *_pair("reward", RewardRequest))


def check_query(endpoint: Endpoint, query: bytes) -> None:
    """`?peek=true` must not pass unread. OFREP's clients may add a query of their own."""
    if query and endpoint in ENDPOINTS:
        raise invalid("This route takes no query string. Send its fields in the JSON body.")
