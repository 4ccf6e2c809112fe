"""The least that a Textual app can do: paint a screen of lines, and paint it anew on each key."""

from rich.segment import Segment
from textual.app import App
from textual.strip import Strip
from textual.widget import Widget


class Lines(Widget):
    page = 1

    def render_line(self, y):
        return Strip([Segment(f"row {self.page} of many, line {y} " * 10)]).crop(0, self.size.width)


class Bare(App):
    def compose(self):
        yield Lines()

    def on_key(self):
        lines = self.query_one(Lines)
        lines.page += 1
        lines.refresh()


if __name__ == "__main__":
    Bare().run()
