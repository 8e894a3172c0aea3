"""Labeling by typing, which works alike in Jupyter, Colab, VS Code and a terminal."""

import sys
from typing import TYPE_CHECKING

from metaal.errors import MetaalError
from metaal.project.classes import REJECT, SKIP
from metaal.project.table import Record

if TYPE_CHECKING:
    from metaal.project import Project

BATCH_SIZE = 10
HELP = "Type a class or its start, +name for a new class, /skip, /reject, /undo, or nothing to stop."
_COMMANDS = {"/skip": SKIP, "/reject": REJECT}


def label_by_typing(project: "Project", n: int) -> None:
    print(HELP, f"Classes: {', '.join(project.classes) or 'none yet'}", sep="\n")
    waiting: list[Record] = []
    done: list[Record] = []
    try:
        while len(done) < n and (waiting := waiting or _next_batch(project, n - len(done))):
            if not _take_turn(project, waiting, done):
                break
    except (KeyboardInterrupt, EOFError):
        pass
    finally:
        project.release([record.id for record in waiting])
    print(project.status())


def _next_batch(project: "Project", most: int) -> list[Record]:
    rows = project.ask(min(most, BATCH_SIZE)).index.tolist()
    return project.table.records(rows, project.layout.shown)


def _take_turn(project: "Project", waiting: list[Record], done: list[Record]) -> bool:
    """Show the next row and act on the reply. False if the labeler wants to stop."""
    _show(waiting[0])
    reply = input("Label: ").strip()
    if reply == "/undo":
        if done:
            project.undo()
            waiting.insert(0, done.pop())
    elif reply:
        try:
            label = _COMMANDS.get(reply) or _class_meant(project, reply)
            project.tell([waiting[0].id], [label])
            done.append(waiting.pop(0))
        except MetaalError as error:
            print(error)
    return bool(reply)


def _class_meant(project: "Project", reply: str) -> str:
    classes = project.classes
    if reply.startswith("+") and reply not in classes:
        project.add_class(reply[1:])
        return reply[1:]
    starting = [name for name in classes if name.casefold().startswith(reply.casefold())]
    if any(len(name) == len(reply) for name in starting):
        return reply
    if len(starting) == 1:
        return starting[0]
    raise MetaalError(f"Which of {', '.join(starting)}?" if starting else f"No class starts so. {HELP}")


def _show(record: Record) -> None:
    print()
    for name, text in record.texts.items():
        print(f"{name}: {text}")
    if ipython := sys.modules.get("IPython.display"):
        for address in record.pictures.values():
            ipython.display(ipython.Image(url=address, height=200))
