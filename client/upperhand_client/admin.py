"""The calls that need the admin key, written once for both clients.

Writes are not retried: a second attempt could undo or misreport what happened since the first.
"""

import csv
import io
import json
from collections.abc import Mapping
from typing import Any, Literal
from urllib.parse import quote

import httpx

from .results import Json
from .serving import User
from .wire import Endpoint, Operation, encode, present


def _path(name: str, action: str = "") -> str:
    # An unescaped "." or ".." would be resolved as a step in the path.
    return f"/experiments/{quote(name, safe='').replace('.', '%2E')}{action}"


def _object(response: httpx.Response) -> Json:
    return dict(response.json()) if response.content else {}


class Admin:
    _endpoint: Endpoint

    def _put_experiment(
        self,
        name: str,
        config: Mapping[str, Any],
        *,
        if_match: str | None = None,
        dry_run: bool = False,
    ) -> Operation[Json]:
        """Create or update an experiment. Returns its report, with `changes` and `created`.

        `if_match` is the `etag` of an earlier report. A dry run stores nothing and has no report.
        """
        return self._endpoint.call(
            "PUT",
            _path(name),
            lambda response: _object(response) | {"created": response.status_code == 201},
            encode(dict(config)),
            params={"dry_run": "true"} if dry_run else None,
            headers={"If-Match": if_match} if if_match else None,
            retry=False,
        )

    def _report(self, name: str) -> Operation[Json]:
        """An experiment's configuration, statistics and verdict."""
        return self._endpoint.call("GET", _path(name), _object)

    def _experiments(self, *, page_size: int | None = None) -> Operation[list[Json]]:
        """Every experiment, from all pages of the list."""
        experiments: list[Json] = []
        cursor = None
        while True:
            params = present(limit=page_size, cursor=cursor)
            page = yield from self._endpoint.call("GET", "/experiments", _object, params=params)
            experiments += page["experiments"]
            if (cursor := page["next_cursor"]) is None:
                return experiments

    def _delete_experiment(self, name: str) -> Operation[None]:
        """Delete an experiment and all of its data."""
        return self._endpoint.call("DELETE", _path(name), lambda _: None, retry=False)

    def _reset(self, name: str) -> Operation[Json]:
        """Start an experiment again from no data."""
        return self._endpoint.call("POST", _path(name, "/reset"), _object, retry=False)

    def _history(self, name: str) -> Operation[Json]:
        """The changes made to an experiment, under `history`."""
        return self._endpoint.call("GET", _path(name, "/history"), _object)

    def _erase_user(self, name: str, user: User) -> Operation[Json]:
        """Forget a user. `erased` says whether the experiment knew them."""
        body = encode({"user": user})
        return self._endpoint.call("POST", _path(name, "/erase"), _object, body, retry=False)

    def _decisions(
        self,
        name: str,
        cursor: str | None = None,
        limit: int | None = None,
        *,
        format: Literal["jsonl", "csv"] = "jsonl",
    ) -> Operation[Json]:
        """One page of the decision log.

        `events` holds its rows and `text` the page as sent. `cursor` is for the next call, `more`
        says whether rows are waiting, and `dropped` counts those lost to the log's cap.
        """

        def parse(response: httpx.Response) -> Json:
            lines = io.StringIO(response.text, newline="")
            return {
                "events": list(
                    csv.DictReader(lines) if format == "csv" else map(json.loads, lines)
                ),
                "text": response.text,
                "cursor": response.headers.get("Upperhand-Cursor", cursor),
                "dropped": int(response.headers["Upperhand-Dropped"]),
                "more": response.headers["Upperhand-More"] == "true",
            }

        params = present(format=format, cursor=cursor, limit=limit)
        return self._endpoint.call("GET", _path(name, "/decisions"), parse, params=params)
