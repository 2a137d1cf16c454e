"""Reading the file of `upperhand apply`.

YAML's own typing turns `on` into true and `010` into 8. So unquoted values are first kept as they
were typed, and then given a type according to where they stand.
"""

import json
import math
import re
from pathlib import Path
from typing import Any

import yaml

MOST_BYTES = 16 * 1024 * 1024
MOST_VALUES = 1_000_000
"""After aliases have been expanded."""
SHAPE = "It must map `experiments:` to each experiment's name and settings."

_NUMBER = re.compile(r"-?(?:(?:0|[1-9][0-9]*)(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]+)?")
_OPEN_TAG = "unquoted"
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None}
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}


class BadFile(Exception):
    """Says where the file is wrong, and how to mend it."""


class Unquoted(str):
    """A value whose type is still open."""


class _Loader(yaml.BaseLoader):
    """Gives `_OPEN_TAG` to each value that has neither quotes nor a tag."""


_Loader.add_implicit_resolver(_OPEN_TAG, re.compile(""), None)


def read_experiments(path: Path) -> dict[str, dict[str, Any]]:
    """Each experiment's name, and the body of its PUT."""
    if path.stat().st_size > MOST_BYTES:
        raise BadFile(f"It is over {MOST_BYTES // 2**20} MiB. Split it.")
    try:
        documents = _parse(path.read_bytes(), path.suffix.lower() == ".json")
        named = _mapping([pair for document in documents for pair in _experiments(document)])
        if not named:
            raise BadFile(f"It holds no experiment. {SHAPE}")
        return {name: _experiment(name, settings) for name, settings in named.items()}
    except RecursionError:
        raise BadFile("It is nested too deeply, or an alias contains itself.") from None
    except (yaml.reader.ReaderError, UnicodeDecodeError):
        raise BadFile("It is not text in UTF-8. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise BadFile(f"It is not JSON, which allows no comments or last commas. {error}") from None
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        raise BadFile(
            f"{cause} Look there for a tab, a no-break space or a missing quote."
        ) from None


def _parse(data: bytes, is_json: bool) -> list[Any]:
    if is_json:
        hooks: Any = {"parse_int": Unquoted, "parse_float": Unquoted, "parse_constant": _not_json}
        return [json.loads(data, object_pairs_hook=_mapping, **hooks)]
    values = iter(range(MOST_VALUES))

    def build(node: yaml.Node) -> Any:
        if next(values, None) is None:
            raise BadFile(f"It expands to over {MOST_VALUES:,} values.")
        line = node.start_mark.line + 1
        if isinstance(node, yaml.SequenceNode):
            return [build(item) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            if not all(isinstance(key, yaml.ScalarNode) for key, _ in node.value):
                raise BadFile(f"Line {line}: a key must be plain text.")
            own = _mapping([(key.value, build(value)) for key, value in node.value])
            merges = any(key.value == "<<" and not key.style for key, _ in node.value)
            merged = own.pop("<<") if merges else []
            bases = merged if isinstance(merged, list) else [merged]
            if not all(isinstance(base, dict) for base in bases):
                raise BadFile(f"Line {line}: `<<` can merge only mappings.")
            return {key: value for base in (*reversed(bases), own) for key, value in base.items()}
        assert isinstance(node, yaml.ScalarNode)
        if node.tag not in (_OPEN_TAG, _Loader.DEFAULT_SCALAR_TAG):
            raise BadFile(f"Line {line}: a value that starts with ! needs quotes.")
        if node.style is None and not node.value:
            raise BadFile(f"Line {line}: a value is missing. One that starts with # needs quotes.")
        if node.style is None and ":\N{NO-BREAK SPACE}" in node.value:
            raise BadFile(f"Line {line}: the colon is followed by a no-break space. Retype it.")
        return Unquoted(node.value) if node.tag == _OPEN_TAG else node.value

    return [build(node) for node in yaml.compose_all(data, _Loader) if node.value]


def _not_json(constant: str) -> None:
    raise BadFile(f"{constant} is not a number in JSON.")


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise BadFile(f"{key!r} is given twice in one place. Keep one.")
        mapping[key] = value
    return mapping


def _experiments(document: Any) -> list[tuple[str, Any]]:
    if not isinstance(document, dict) or not isinstance(document.get("experiments"), dict):
        raise BadFile(SHAPE)
    for key in document:
        if key != "experiments" and not key.startswith("x-"):
            raise BadFile(f"{key!r} stands beside `experiments:`. Indent it, or remove it.")
    return list(document["experiments"].items())


def _experiment(name: str, settings: Any) -> dict[str, Any]:
    if not isinstance(settings, dict):
        raise BadFile(f"The experiment {name!r} needs its settings, such as `arms: [a, b]`.")
    config = {field: _setting(value) for field, value in settings.items()}
    if isinstance(arms := settings.get("arms"), list):
        config["arms"] = [_arm(arm) for arm in arms]
    if isinstance(control := settings.get("control"), str):
        config["control"] = str(control)
    if isinstance(winner := settings.get("winner"), str):
        if _typed(winner) is not None:
            config["winner"] = str(winner)
        elif isinstance(arms, list) and any(
            winner == (a.get("name") if isinstance(a, dict) else a) for a in arms
        ):
            raise BadFile(
                f"`winner: {winner}` could mean that arm or no winner. Put the arm in quotes."
            )
    if isinstance(config.get("policy"), str):
        config["policy"] = {"name": config["policy"]}
    return config


def _arm(arm: Any) -> Any:
    if not isinstance(arm, dict):
        return str(arm) if isinstance(arm, str) else _typed(arm)
    typed = _typed(arm)
    if isinstance(arm.get("name"), str):
        typed["name"] = str(arm["name"])
    if isinstance(arm.get("paused"), Unquoted):
        typed["paused"] = _SWITCHES.get(arm["paused"].lower(), typed["paused"])
    return typed


def _setting(value: Any) -> Any:
    """Outside names and payloads, "3600", 3600.0 and 3_600 can only mean 3600."""
    if isinstance(value, dict):
        return {key: _setting(item) for key, item in value.items()}
    if isinstance(value, str):
        typed = _typed(Unquoted(re.sub(r"^\+(?=[0-9.])|(?<=[0-9])_(?=[0-9])", "", value)))
        return int(typed) if isinstance(typed, float) and typed.is_integer() else typed
    return value


def _typed(value: Any) -> Any:
    """Only true, false, null and plain numbers are anything but text."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if not isinstance(value, Unquoted):
        return value
    if number := _NUMBER.fullmatch(value):
        if not math.isfinite(float(value)):
            raise BadFile(f"{value[:40]} is too large for a number. If it is text, quote it.")
        return float(value) if any(number.groups()) else int(value)
    return _CONSTANTS.get(value.lower(), str(value))
