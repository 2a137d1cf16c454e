"""A browser tab on the dashboard, used by the names that a person sees."""

from urllib.parse import urlencode

from playwright.sync_api import expect

PHONE = {"width": 320, "height": 640}


class Tab:
    def __init__(self, page):
        self.page = page
        self.dialog = page.get_by_role("dialog")
        self.verdict = page.get_by_role("region", name="Verdict").get_by_role("heading")
        self.rows = page.locator("tbody tr")
        self.errors, self.requests = [], []
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("console", self._note)
        page.on("request", lambda request: self.requests.append(request.url))

    def _note(self, message):
        if message.type in ("error", "warning"):
            self.errors.append(message.text)

    def open(self, service, experiment=None):
        fields = {"key": service.admin_key} | ({"experiment": experiment} if experiment else {})
        self.page.goto(f"{service.url}/#{urlencode(fields)}")
        expect(self.verdict if experiment else self.button("New experiment")).to_be_visible()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.dialog.get_by_label(label, exact=True)

    def press(self, name):
        self.button(name).click()

    def submit(self, fields=None):
        for label, text in (fields or {}).items():
            self.field(label).fill(text)
        self.dialog.locator("button.primary").click()

    def save(self, fields=None):
        self.submit(fields)
        expect(self.dialog).to_have_count(0)

    def refused(self, fields, words):
        self.submit(fields)
        expect(self.dialog.get_by_role("alert")).to_contain_text(words)

    def figure(self, label):
        term = self.page.locator("dt").get_by_text(label, exact=True)
        return self.page.locator(".figures > div").filter(has=term).locator("dd").first

    def update_now(self):
        """As on coming back to the tab, which spares a test the wait for the next update."""
        self.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    def allow_failed_requests(self):
        """Chromium logs every refusal as an error."""
        self.errors[:] = [text for text in self.errors if "Failed to load resource" not in text]

    def overflow(self):
        return self.page.evaluate(
            """Math.max(...[...document.querySelectorAll("html, dialog")]
                .map((box) => box.scrollWidth - box.clientWidth))"""
        )
