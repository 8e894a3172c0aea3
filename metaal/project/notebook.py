"""Labeling by typing, which works alike in Jupyter, Colab, VS Code and a terminal."""

import sys
from typing import Any
from uuid import uuid4

from metaal.errors import MetaalError
from metaal.project.answers import State
from metaal.project.base import ProjectBase
from metaal.project.cards import Card
from metaal.project.classes import add_class
from metaal.project.session import Session

BATCH_SIZE = 10
HELP = "Type a label or a class's start, +name for a new class, /skip, /reject, /undo, or nothing to stop."
_COMMANDS: dict[str, State] = {"/skip": "skipped", "/reject": "rejected"}


def label_by_typing(project: ProjectBase, n: int) -> None:
    print(HELP, f"Classes: {', '.join(project.state().classes) or 'none yet'}", sep="\n")
    session = Session(project, project.author.who, f"typing-{uuid4().hex[:8]}", project.id)
    waiting: list[Card] = []
    done: list[Card] = []
    try:
        while len(done) < n and (waiting := waiting or session.next_rows(min(n - len(done), BATCH_SIZE))):
            if not _take_turn(session, waiting, done):
                break
    except (KeyboardInterrupt, EOFError):
        pass
    finally:
        session.leave()


def _take_turn(session: Session, waiting: list[Card], done: list[Card]) -> bool:
    """Show the next row and act on the reply. False if the labeler wants to stop."""
    _show(waiting[0])
    reply = input("Label: ").strip()
    try:
        if reply == "/undo" and done:
            session.undo(uuid4().hex)
            waiting.insert(0, done.pop())
        elif reply not in ("", "/undo"):
            label = None if reply in _COMMANDS else _label_meant(session.project, waiting[0].row, reply)
            session.answer(uuid4().hex, waiting[0].row, _COMMANDS.get(reply, "labeled"), label)
            done.append(waiting.pop(0))
    except MetaalError as error:
        print(error)
    return bool(reply)


def _label_meant(project: ProjectBase, row: int, reply: str) -> Any:
    target = project.target
    label = target.parse(reply, *project.texts([row]))
    return target.renamed(label, {typed: _class_meant(project, typed) for typed in target.classes_in(label)})


def _class_meant(project: ProjectBase, typed: str) -> str:
    classes = list(project.state().classes)
    if typed.startswith("+") and typed not in classes:
        with project.database.writing() as db:
            add_class(project, db, typed[1:])
        return typed[1:]
    starting = [name for name in classes if name.casefold().startswith(typed.casefold())]
    if any(len(name) == len(typed) for name in starting):
        return typed
    if len(starting) == 1:
        return starting[0]
    raise MetaalError(f"Which of {', '.join(starting)}?" if starting else f"No class starts so. {HELP}")


def _show(card: Card) -> None:
    print()
    for name, text in card.fields:
        print(f"{name}: {text}")
    if ipython := sys.modules.get("IPython.display"):
        for address in card.pictures:
            ipython.display(ipython.Image(url=address, height=200))
