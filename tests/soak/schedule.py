"""One schedule. The seed fixes what is done and where each fault falls; the system decides what overlaps."""

import random
import shutil
from collections import Counter
from tempfile import TemporaryDirectory

from arx_engine import Journal
from tests.soak.repository import BRANCHES, MOVES, Repository
from tests.soak.worker import BODY, SECRETS, Fault, Turn, Worker, answers, redacted, substance

ROUNDS = 8
WORKERS = 3
OPERATIONS = ("add", "supersede", "revise", "reverse", "compact", "compact", "redact", "read")
# A link dangles after git has discarded its target. Whether anything else is lost is checked by id.
_HARMLESS = {"dangling-link"}


class Schedule:
    def __init__(self, seed, project):
        self._chance = random.Random(seed)
        self._seed = seed
        self._project = project
        self._refused = set()
        self.counts = Counter()
        self.log = []
        self._begin()
        self._repository = Repository(project, self.log)
        self._workers = []

    def _begin(self):
        """Three entries hold and one can be compacted. Most journals have an archive already."""
        with Journal.open(self._project) as journal:
            entries = [journal.add("decision", f"First {number}", body=BODY) for number in range(3)]
            entries.append(journal.supersede(entries[0].id, "Second", body=BODY))
            if self._chance.random() < 0.7:
                journal.compact(0)
            entries.append(journal.supersede(entries[1].id, "Third", body=BODY))
        self._acknowledged = {entry.id: substance(entry) for entry in entries}

    def run(self):
        """Raises AssertionError at the first broken promise."""
        try:
            for number in range(WORKERS):
                self._workers.append(self._start(number))
            compared = self._chance.randrange(ROUNDS)
            for number in range(ROUNDS):
                self._round(number)
                if number == compared:
                    self._compare_answers()
                if self._chance.random() < 0.05:
                    self._record("stash_untracked", self._repository.stash_untracked())
            self._repository.gather()
            self._compare_answers()
        finally:
            for worker in self._workers:
                worker.end()
        self._finish_redacting()
        self._check_entries()
        self.counts["conflicts"] = self._repository.conflicts

    def _start(self, number):
        # One keeps its index warm with a watcher, as the server and the browser do.
        return Worker(self._project, watch=number == 0)

    def _round(self, round):
        chance = self._chance
        victim, fault = chance.randrange(WORKERS), self._fault()
        move, branch = chance.choice(MOVES), chance.choice(BRANCHES)
        for number, worker in enumerate(self._workers):
            operations = chance.choices(OPERATIONS, k=2 if number == victim else 1)
            # Only compaction deletes, so it gets more than its share of the faults.
            if number == victim and chance.random() < 0.3:
                operations[0] = "compact"
            turn = Turn(f"{self._seed}.{round}.{number}", operations, fault if number == victim else Fault())
            self.log.append(turn)
            worker.pipe.send(turn)
        state = self._listen(victim) if "pause" in fault.action else None
        self._record(move, getattr(self._repository, move)(branch), branch)
        if state == "paused":
            self._workers[victim].pipe.send("go on")
        for number in range(WORKERS):
            if number != victim or state in (None, "paused"):
                self._listen(number)

    def _fault(self):
        chance = self._chance
        counting, most = chance.choice((("changes", 5), ("events", 25), ("milliseconds", 15)))
        action = "kill" if counting == "milliseconds" else chance.choice(("kill", "pause", "pause", "pause and kill"))
        return Fault(action, counting, chance.randint(1, most))

    def _record(self, move, done, branch=""):
        self.log.append(f"{move} {branch}: {'done' if done else 'refused'}")
        self.counts[move] += done

    def _listen(self, number):
        """Take a worker's reports until it stops. One that was killed is replaced."""
        while True:
            kind, report = self._workers[number].receive()
            assert kind != "crashed", report
            self.log.append((number, kind, report[0] if kind == "written" else report))
            if kind == "written":
                id, content = report
                self._acknowledged[id] = content
            elif kind == "refused":
                self._refused.add(report[0])
            elif kind == "killed":
                self._workers.pop(number).end()
                self._workers.insert(number, self._start(number))
            self.counts[kind] += report if kind in ("compacted", "redacted") else 1
            if kind in ("done", "paused", "killed"):
                return kind

    def _compare_answers(self):
        with TemporaryDirectory() as copy:
            shutil.copytree(self._project / ".arx", f"{copy}/.arx", ignore=shutil.ignore_patterns(".cache"))
            with Journal.open(copy, auto_refresh=False, meaning=False) as journal:
                right = answers(journal)
        for number, worker in enumerate(self._workers):
            worker.pipe.send("answers")
            kind, given = worker.receive()
            assert kind == "answers", given
            wrong = {
                question: (given[question], right[question]) for question in right if given[question] != right[question]
            }
            assert not wrong, f"worker {number} answers otherwise with its cache than without: {wrong}"

    def _finish_redacting(self):
        """Other branches and interrupted runs have left the texts in places. One more run must take them all."""
        with Journal.open(self._project) as journal:
            for secret in SECRETS:
                journal.redact(secret)
        files = (path for path in (self._project / ".arx").rglob("*") if path.is_file())
        holding = [path.name for path in files if any(secret.encode() in path.read_bytes() for secret in SECRETS)]
        assert not holding, f"redacted text is still in {holding}"

    def _check_entries(self):
        with Journal.open(self._project, auto_refresh=False) as journal:
            journal.refresh()
            found = {entry.id: journal.get(entry.id) for entry in journal.list()}
            damage = [str(problem) for problem in journal.problems() if problem.kind not in _HARMLESS]
        missing = self._acknowledged.keys() - found.keys()
        lost = missing - self._repository.discarded
        assert not lost, f"acknowledged entries are lost: {sorted(lost)}"
        assert not damage, f"the journal is damaged: {damage}"
        for id, entry in found.items():
            assert entry.body == redacted(BODY), f"{id} is not whole"
            assert entry.title not in self._refused, f"{id} was refused, but written"
            assert substance(entry) == self._acknowledged.get(id, substance(entry)), f"{id} has changed"
        self.counts["discarded"] = len(missing)
