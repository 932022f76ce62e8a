"""Markdown tables that line up in a terminal, printed a row at a time."""


class Table:
    def __init__(self, title: str, headings: list[str], first_width: int = 24) -> None:
        self.widths = [first_width, *(max(len(heading), 7) for heading in headings[1:])]
        print(f"\n{title}\n")
        self.row(*headings)
        self.row("-" * first_width, *("-" * (width - 1) + ":" for width in self.widths[1:]))

    def row(self, first: str, *cells: str) -> None:
        padded = [cell.rjust(width) for cell, width in zip(cells, self.widths[1:])]
        print("| " + " | ".join([first.ljust(self.widths[0]), *padded]) + " |", flush=True)


def ratio(value: float) -> str:
    return f"{value:.2f}x"
