"""Every snippet of these pages runs against a new service. To cover a page, list it here."""

import os
import re
import sys
from pathlib import Path

import pytest

from tests.integrations.commands import ROOT
from tests.integrations.snippets import Reader, Snippet, snippets
from tests.support.programs import UPPERHAND
from upperhand_client import Client

# Each page, with the experiments that its text assumes.
PAGES = {
    "README.md": {},
    "docs/api.md": {},
    "docs/experiments.md": {},
    "client/README.md": {"checkout": {"arms": ["control", "green"]}},
    "docs/client.md": {},
    "docs/integrations.md": {},
    "docs/monitoring.md": {},
}


@pytest.mark.parametrize("page", PAGES)
def test_the_snippets_run(page, start_service, node, tmp_path, monkeypatch):
    # A page that names no serving key describes a service that asks for none.
    text = (ROOT / page).read_text()
    service = start_service(**{k: k for k in ("api_key", "metrics_key") if k.upper() in text})
    for name, value in service.environment().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    with Client(service.url, service.admin_key) as admin:
        for name, config in PAGES[page].items():
            admin.put_experiment(name, config)

    # What a reader has in a checkout where `./run` is serving.
    (tmp_path / "run").symlink_to(UPPERHAND)
    (tmp_path / "upperhand-data").mkdir()
    (tmp_path / "upperhand-data/admin.key").write_text(service.admin_key)

    reader = Reader(tmp_path, node)
    runnable = [s for s in snippets(ROOT / page, service.url) if s.language in reader.languages]
    assert runnable
    for snippet in runnable:
        reader.run(snippet)
    for client in reader.variables.values():
        if isinstance(client, Client):
            client.close()
            assert client.dropped_rewards == 0


@pytest.mark.parametrize(
    "code", ["curl {url}/experiments", "false\ntrue", "echo no  # prints: yes"]
)
def test_a_wrong_snippet_fails(code, service, tmp_path):
    with pytest.raises(AssertionError):
        Reader(tmp_path, None).run(Snippet("sh", code.format(url=service.url)))


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [
        (page, *link.partition("#")[::2])
        for page in pages
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text())
    ]
    assert links
    for page, path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), (page.name, path)
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text().lower(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            assert anchor in anchors, (page.name, path, anchor)
