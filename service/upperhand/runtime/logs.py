"""Structured logs on standard error: JSON lines, or aligned text on a terminal.

No request is logged, so no key or user id can reach them.
"""

import logging
import sys
from typing import Any

import structlog


def formatter() -> logging.Formatter:
    rendering: list[Any] = [
        structlog.processors.format_exc_info,
        structlog.processors.JSONRenderer(),
    ]
    if sys.stderr.isatty():
        # Not the default tracebacks, which print local variables.
        rendering = [
            structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        ]
    return structlog.stdlib.ProcessorFormatter(
        foreign_pre_chain=[
            structlog.stdlib.add_log_level,
            structlog.stdlib.ExtraAdder(),
            structlog.processors.TimeStamper(fmt="iso", key="time"),
        ],
        processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *rendering],
    )


CONFIG: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"structured": {"()": "upperhand.runtime.logs.formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "structured"}},
    "loggers": {"upperhand": {"level": "INFO"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
}
