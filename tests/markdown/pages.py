"""What a browser would hold after a rendering or a series of frames."""

import re
from html.parser import HTMLParser

from chatapp.chat.markdown import Stream


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def all(self, name):
        return [attrs for tag, attrs in self.elements if tag == name]


class Page:
    def __init__(self):
        self.stream, self.frames = Stream(), []
        self.source = self.finished = self.open = ""

    def write(self, text, step=4):
        for start in range(0, len(text), step):
            self.source += text[start : start + step]
            self.apply(self.stream.feed(self.source))
        return self

    def apply(self, frame):
        self.frames.append(frame)
        self.finished += frame.finished
        if frame.open is not None:
            self.open = frame.open
        if frame.extend:
            assert self.open.count("<span data-tail") == 1
            end = self.open.index("</span>", self.open.index("<span data-tail"))
            self.open = self.open[:end] + frame.extend + self.open[end:]

    @property
    def html(self):
        return self.finished + self.open


def letters(html):
    return re.sub(r"\s", "", Parsed(html).text)
