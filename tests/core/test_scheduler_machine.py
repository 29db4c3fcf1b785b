"""Under `correct`, whatever is asked of the scheduler, its books add up and no work is stuck."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from capledger.core.scenario import command_from
from capledger.hunting.recounting import Recount
from capledger.hunting.scenarios import RandomScenario
from capledger.plugins import Plugins
from capledger.projections.audit import Auditor
from capledger.projections.audit.recount import disagreements
from capledger.projections.diff import Replayed
from capledger.projections.rule_sets import features_of, rule_set
from capledger.projections.simulation import Simulation


class Scheduling(RuleBasedStateMachine):
    @initialize(seed=st.integers(0, 10_000))
    def start(self, seed):
        ledger = Plugins().ledger()
        rules = rule_set("correct", ledger.quirks)
        self.simulation, self.auditor = Simulation(ledger, rules), Auditor(ledger, rules)
        self.books, self.recount = Replayed(ledger, rules.quirks), Recount(())
        self.scenario = RandomScenario(seed, features_of(None))
        self.commands = self.scenario.commands(10**9)
        self.go_on(15)

    def play(self, fields):
        refused = self.simulation.play(command_from(fields, self.simulation.resource_types))
        self.figures = self.books.whole()
        self.scenario.observe(self.figures)
        self.recount.follow(fields, self.figures | ({"refused": refused} if refused else {}))

    @rule(count=st.integers(1, 12))
    def go_on(self, count):
        for _ in range(count):
            self.play(next(self.commands))

    @rule(data=st.data(), command=st.sampled_from(["blacklist", "move", "relabel"]))
    def disturb_a_reservation(self, data, command):
        held = [
            (int(app_id[-4:]), reservation["node"].partition(":")[0])
            for app_id, app in self.figures["apps"].items()
            for reservation in app["reservations"].values()
        ]
        if held:
            app, node = data.draw(st.sampled_from(held))
            fields = {
                "blacklist": {"app": app, "add": [node]},
                "move": {"app": app, "queue": "adhoc"},
                "relabel": {"node": node},
            }
            self.play({"do": command, **fields[command]})

    @invariant()
    def the_books_equal_a_recount_and_no_reservation_is_stuck(self):
        assert disagreements(self.simulation.ledger.books) == []
        wrong = self.recount.wrong(self.figures)
        assert [str(one) for one in wrong] == []

    def teardown(self):
        if hasattr(self, "auditor"):
            assert self.auditor.conclude().findings == []


TestScheduling = Scheduling.TestCase
TestScheduling.settings = settings(max_examples=12, stateful_step_count=30)
