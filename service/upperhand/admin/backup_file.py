"""The backup file: gzipped JSON Lines of a header, each experiment's parts, and an end mark."""

import gzip
import os
import tempfile
import zlib
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import cast

import msgspec

from upperhand.contract.limits import NAME
from upperhand.contract.problems import Problem
from upperhand.store import transfer
from upperhand.store.layout import FORMAT
from upperhand.store.store import Store, newer_format
from upperhand.store.transfer import Head, Ledger, Log


class Header(msgspec.Struct, tag="upperhand-backup"):
    format: int


class End(msgspec.Struct, tag="end"):
    """Closes an experiment. One that was deleted while it was being read is not `whole`."""

    whole: bool = True


_decode_line = msgspec.json.Decoder(Head | Ledger | Log | End).decode


def write_backup(store: Store, path: Path) -> list[str]:
    """The file appears whole or not at all, readable only by its owner."""
    saved = []
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
        draft = Path(folder) / "draft"
        draft.touch(0o600)
        with draft.open("wb") as raw:
            with gzip.GzipFile("", "wb", compresslevel=1, fileobj=raw) as file:
                file.write(msgspec.json.encode(Header(FORMAT)) + b"\n")
                for name in store.all_names():
                    end = End()
                    try:
                        for part in transfer.export(store, name):
                            file.write(msgspec.json.encode(part) + b"\n")
                        saved.append(name)
                    except Problem as problem:
                        if problem.status != 404:
                            raise
                        end = End(whole=False)
                    file.write(msgspec.json.encode(end) + b"\n")
            raw.flush()
            os.fsync(raw.fileno())
        draft.replace(path)
    return saved


def restore_backup(store: Store, path: Path, *, replace: bool) -> list[str]:
    """Reads the whole file once before writing, so that a damaged one changes nothing."""
    names, name = [], ""
    for line in _lines(path):
        if isinstance(line, Head):
            name = line.name
        elif isinstance(line, End) and line.whole:
            names.append(name)
    for name in [] if replace else names:
        state = store.keys(name).state
        if store.link.command(state, "EXISTS", state):
            raise transfer.exists(name)

    lines, whole = _lines(path), set(names)
    for line in lines:
        if isinstance(line, Head) and line.name in whole:
            parts = takewhile(lambda part: not isinstance(part, End), lines)
            transfer.load(store, line, cast(Iterator[Ledger | Log], parts), replace=replace)
    return names


def _lines(path: Path) -> Iterator[Head | Ledger | Log | End]:
    try:
        with gzip.open(path) as file:
            if msgspec.json.decode(file.readline(1000), type=Header).format > FORMAT:
                raise newer_format(f"The backup {path}")
            inside = False
            for line in map(_decode_line, file):
                if isinstance(line, Head) and (inside or not NAME.fullmatch(line.name)):
                    raise ValueError("an experiment is malformed")
                inside = not isinstance(line, End)
                yield line
            if inside:
                raise EOFError("its last experiment is cut short")
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError) as error:
        detail = f"{path} is not a whole Upperhand backup ({error}). Nothing was restored."
        raise Problem(400, "bad_backup", detail) from None
