"""Finds the code blocks of a Markdown page and runs them as a reader would, top to bottom.

Python blocks share their variables, and so do shell blocks. A comment `prints: TEXT` must appear
in its block's output, a curl that gets an HTTP error fails, and a block that follows the line
`<!-- not run: REASON -->` is left out.
"""

import contextlib
import io
import os
import re
from dataclasses import dataclass

from tests.integrations.commands import run

FENCE = re.compile(r"(^<!-- not run: [^\n]+ -->\n+)?^```(\w*)\n(.*?)^```$", re.M | re.S)
DOCUMENTED_URL = re.compile(r"(http://)?(127\.0\.0\.1|localhost):8000")
PRINTS = re.compile(r"(?:#|//) prints: (.+)")


@dataclass
class Snippet:
    language: str
    code: str


def snippets(page, url):
    """The page's blocks, aimed at the service at `url`."""
    return [
        Snippet(language, DOCUMENTED_URL.sub(url, code))
        for left_out, language, code in FENCE.findall(page.read_text())
        if not left_out
    ]


class Reader:
    """Runs snippets in `folder`, with this process's environment."""

    def __init__(self, folder, node):
        self._folder = folder
        self.variables = {}
        self._shell_environment = dict(os.environ)
        self.languages = {"python": self._python, "sh": self._sh, "bash": self._sh, "js": node}

    def run(self, snippet):
        output = self.languages[snippet.language](snippet.code)
        for text in PRINTS.findall(snippet.code):
            assert text in output, f"{snippet.code}\nprinted\n{output}"

    def _python(self, code):
        with contextlib.chdir(self._folder), contextlib.redirect_stdout(io.StringIO()) as output:
            exec(code, self.variables)
        return output.getvalue()

    def _sh(self, code):
        strict_curl = 'curl() { command curl --fail-with-body --no-progress-meter "$@"; }'
        saved = self._folder / ".environment"
        script = f"set -aeu -o pipefail\n{strict_curl}\n{code}\nenv -0 > '{saved}'"
        output = run(["bash", "-c", script], cwd=self._folder, env=self._shell_environment)
        lines = saved.read_text().split("\0")[:-1]
        self._shell_environment = dict(line.split("=", 1) for line in lines)
        return output
