"""Two tabs and a command line on one project, over a network that loses and repeats requests."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from metaal import Project
from metaal.project import Conflict, Session
from metaal.project.store import questions

BUDGET = 9
tabs = st.sampled_from(["left", "right"])
replies = st.sampled_from([("labeled", "ham"), ("labeled", "spam"), ("skipped", None), ("rejected", None)])
deliveries = st.sampled_from(["once", "once", "twice", "later"])
places = st.integers(0, 20)


@dataclass
class Tab:
    cards: dict = field(default_factory=dict)
    """As it last saw them, which may be long ago."""
    held: set = field(default_factory=set)


class Labelers(RuleBasedStateMachine):
    def __init__(self, path):
        super().__init__()
        self.path, self.ids = path, map(str, count())
        self.server, self.shell = Project(path), Project(path, who="shell", source="command line")
        self.tabs, self.batch = {"left": Tab(), "right": Tab()}, Tab()
        self.delayed, self.sent, self.drawn = [], [], set()

    def session(self, name):
        return Session(self.server, name, name, self.server.id)

    def send(self, request, delivery):
        for _ in range({"once": 1, "twice": 2, "later": 0}[delivery]):
            self.deliver(request)
        if delivery == "later":
            self.delayed.append(request)

    def deliver(self, request):
        before = self.server.history()
        with suppress(Conflict):
            request()
            if request in self.sent:
                assert self.server.history().equals(before)
            self.sent.append(request)

    def labels(self):
        return self.server.state().rows.labels

    def hand_out(self, taker, ask):
        """Nobody may get a row that another still holds."""
        with self.server.database.reading() as db:
            held = set(questions.holders(db))
        for tab in [*self.tabs.values(), self.batch]:
            tab.held &= held
        rows = set(ask())
        for other in [*self.tabs.values(), self.batch]:
            assert other is taker or not rows & other.held
        taker.held |= rows
        self.drawn = (self.drawn - rows) | self.server.state().audit

    @rule(name=tabs, n=st.integers(1, 5), reloaded=st.booleans())
    def tab_asks(self, name, n, reloaded):
        def ask():
            cards = self.session(name).next_rows(n, [] if reloaded else list(tab.held))
            tab.cards |= {card.row: card for card in cards}
            return [card.row for card in cards]

        tab = self.tabs[name]
        self.forget_lost_holds()
        self.hand_out(tab, ask)

    @rule(name=tabs, answers=st.lists(st.tuples(places, replies, deliveries), min_size=1, max_size=4))
    def tab_answers(self, name, answers):
        cards = list(self.tabs[name].cards.values())
        for place, reply, delivery in answers if cards else []:
            self.send(self.answer_request(name, cards[-1 - place % len(cards)], *reply), delivery)

    def answer_request(self, name, card, state, label):
        def request():
            [shown] = self.session("onlooker").cards([card.row])
            before = self.labels().get(card.row)
            self.session(name).answer(id, card.row, state, label, card.version)
            now = self.server.state().rows
            if before and shown.answer and shown.answer["who"] != name and shown.version != card.version:
                assert now.labels.get(card.row) == before or card.row in now.disputed

        id = next(self.ids)
        return request

    @rule(name=tabs)
    def tab_opens_the_history(self, name):
        self.tabs[name].cards |= {card.row: card for card in self.session(name).history(n=3)}

    @rule(name=tabs, delivery=deliveries)
    def tab_undoes(self, name, delivery):
        def request():
            before = self.server.history()
            self.session(name).undo(id)
            changed = self.server.history()["undone"] != before["undone"]
            assert before["who"][changed].tolist() in ([], [name])

        id = next(self.ids)
        self.send(request, delivery)

    @rule(place=places)
    def an_old_request_arrives(self, place):
        if requests := self.delayed + self.sent:
            self.deliver(requests[place % len(requests)])

    @rule(n=st.integers(1, 5))
    def shell_asks(self, n):
        def ask():
            batch = self.shell.ask(n)
            self.batch.cards |= dict(zip(batch.index, batch["id"], strict=True))
            return batch.index

        self.forget_lost_holds()
        self.hand_out(self.batch, ask)

    @rule(label=st.sampled_from(["ham", "spam", "(skip)"]))
    def shell_tells(self, label):
        before, own = self.labels(), set(self.shell.history().query("who == 'shell'")["id"])
        with suppress(Conflict):
            self.shell.tell(dict.fromkeys(self.batch.cards.values(), label))
        now = self.server.state().rows
        for row, id in self.batch.cards.items():
            assert row not in before or id in own or now.labels.get(row) == before[row] or row in now.disputed
        self.batch.cards.clear()

    @rule(action=st.sampled_from(["undo", "release", "put_back"]))
    def shell_tidies(self, action):
        with suppress(Conflict):
            getattr(self.shell, action)()

    @rule()
    def server_restarts(self):
        before = self.server.state().rows
        self.server = Project(self.path)
        assert self.server.state().rows == before

    def forget_lost_holds(self):
        """A tab learns from its heartbeat which rows it still has."""
        for name, tab in self.tabs.items():
            tab.held = set(self.session(name).renew())
        assert not self.tabs["left"].held & self.tabs["right"].held
        self.batch.held -= self.tabs["left"].held | self.tabs["right"].held

    @invariant()
    def the_budget_holds(self):
        rows = self.server.state().rows
        assert len(rows.labels) + len(rows.disputed) + len(rows.pending) <= BUDGET

    @invariant()
    def an_audit_row_is_trained_on_only_if_the_strategy_chose_it(self):
        state = self.server.state()
        with self.server.database.reading() as db:
            chosen_with = dict(db.execute("SELECT row, promoted_with FROM questions"))
            still_out = {*state.rows.taken, *questions.holders(db)}
        for row in self.drawn & state.trained.keys():
            assert chosen_with[row] in still_out


@pytest.mark.parametrize("overlap", [0, 0.5])
def test_any_order_of_events_keeps_the_promises(create, mail, tmp_path, overlap):
    template = create(mail[:40], classes=["ham", "spam"], budget=BUDGET, audit=0.3, overlap=overlap).path
    copies = (shutil.copy(template, tmp_path / f"{number}.metaal") for number in count())
    limits = settings(
        max_examples=12,
        stateful_step_count=40,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Labelers(next(copies)), settings=limits)
