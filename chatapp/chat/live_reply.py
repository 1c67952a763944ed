"""One socket's view of a reply that is being written, kept current by small swaps."""

from django.utils.html import escape

from chatapp.chat import markdown, wording
from chatapp.chat.updates import Progress


class LiveReply:
    def __init__(self, progress: Progress) -> None:
        self.latest = progress
        self._stream: markdown.Stream | None = None
        self._activity = ""

    def take(self, progress: Progress) -> None:
        """Hints and saved text arrive out of step; the longer text is the newer."""
        if len(progress.text) >= len(self.latest.text):
            self.latest = progress

    def redrawn(self) -> None:
        """The page has been sent the whole message again, as last saved."""
        self._stream, self._activity = None, ""

    def swaps(self) -> str:
        name, html = f"#m{self.latest.id}", ""
        if self.latest.activity != self._activity:
            self._activity = self.latest.activity
            html += _swap(
                "innerHTML", f"{name} .activity", escape(wording.activity(self._activity))
            )
        if not self.latest.text:
            return html
        if not self._stream:
            self._stream = markdown.Stream()
            html += _swap(
                "innerHTML", f"{name} .prose", "<div data-done></div><div data-open></div>"
            )
        frame = self._stream.feed(self.latest.text)
        if frame.finished:
            html += _swap("beforeend", f"{name} [data-done]", frame.finished)
        if frame.open is not None:
            html += _swap("innerHTML", f"{name} [data-open]", frame.open)
        if frame.extend:
            html += _swap("beforeend", f"{name} [data-open] [data-tail]", frame.extend)
        return html


def _swap(style: str, target: str, html: str) -> str:
    return f'<hx-step hx-swap="{style}" hx-target="{target}">{html}</hx-step>'
