"""Random sequences of commands, failures and kills, beside a model of the text that the run should have."""

import json
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest
from helpers import write

from embedtool import Run, Vectors
from embedtool.cli import main

RUN = Path("embedtool-run")
WORDS = ["the", "of", "cat", "dog", "car", "auto", *(f"{a}{b}ing" for a in "bcdfgh" for b in "aeiou")]
WORD2VEC = "-C 4 --epochs 1 --min-count 3 --sample 0 --lang en -q"
BUILD = f"{WORD2VEC} --no-ngrams --syngcn-epochs 1 --method retrofit --wordnet none --lexicon synonym=s.csv"
SCORING = "--suite pairs.txt --no-controls"


class Machine:
    def __init__(self, seed, monkeypatch):
        self.random, self.names = random.Random(seed), []
        self.files = {f"{name}.txt": self.lines(name) for name in "abcde"}
        self.at_change = lambda: None
        write("s.csv", "cat,dog\ncar,auto\n")
        write("pairs.txt", "cat dog 9\ncat car 1\ncar auto 8\n")
        for name in ("replace", "unlink"):
            monkeypatch.setattr(Path, name, self.watched(getattr(Path, name)))

    def watched(self, change):
        def call(path, *arguments, **options):
            if path.exists():
                self.at_change()
            return change(path, *arguments, **options)

        return call

    def lines(self, name):
        """Each has a word that is too rare for a vector until three files have been read."""
        lines = [" ".join(self.random.choices(WORDS[: 8 + ord(name) % 5 * 7], k=9)) for _ in range(12)]
        lines += ["the cat of the dog of the car of the auto"] * 3 + [f"the rare of {name}{name}"]
        write(f"{name}.txt", "".join(f"{line}\n" for line in lines))
        return lines

    def command(self):
        """With the files that the run has if it succeeds."""
        some, seed = self.random.sample(sorted(self.files), 2), f"--seed {self.random.randrange(3)}"
        write("joined.txt", "".join(Path(name).read_text() for name in some))
        grown = list(dict.fromkeys([*self.names, *some]))
        replacing = self.random.choice(["", "--replace", "--replace"])
        options = [
            (f"build {' '.join(some)} {BUILD} {SCORING} {seed} {replacing}", some),
            (f"word2vec {some[0]} {WORD2VEC} {replacing}", some[:1]),
            (f"build {' '.join(some)} --update {SCORING} -o out.vec -q", grown),
            (f"build joined.txt --update {SCORING} -q", grown),
            (f"syngcn --parses --epochs 1 -q {seed}", self.names),
            (f"semgcn --method retrofit --wordnet none --lexicon synonym=s.csv -q {seed}", self.names),
        ]
        return self.random.choice(options) if self.names else options[0]

    def step(self):
        (command, names), before = self.command(), state()
        fault = self.random.choice([None, None, OSError, "kill"])
        countdown, seen = self.random.randrange(9), []

        def at_change():
            seen.append(state())
            if len(seen) == countdown + 1 and fault:
                if fault == "kill":  # nothing that the command does from now on is kept
                    shutil.copytree(RUN, "killed")
                raise KeyboardInterrupt if fault == "kill" else OSError(28, "No space left on device")

        self.at_change = at_change
        status = main(command.split())
        self.at_change = lambda: None
        if Path("killed").exists():
            shutil.rmtree(RUN)
            Path("killed").rename(RUN)
        after = state()
        assert all(each in (before, after) for each in seen), command
        if status == 0 or after != before:
            self.names = names
        self.check(command, status)
        return status

    def check(self, command, status):
        if not self.names:
            return
        run = Run()
        counts = Counter(" ".join(line for name in self.names for line in self.files[name]).split())
        assert run.corpus().counts() == counts, command
        vectors = run.vectors("word2vec")
        assert dict(zip(vectors, vectors.counts, strict=True)) == {w: n for w, n in counts.items() if n >= 3}
        for stage in run.stages()[1:]:
            start = run.record(stage)["start"]
            assert start["file"] == run.record(start["stage"])["file"], command
            assert set(run.vectors(stage)) >= set(vectors)
        if status == 0 and command.startswith("build"):
            written = Vectors.load("out.vec" if "-o" in command.split() else RUN / "vectors.vec")
            assert set(written) >= set(vectors)


def state():
    """The files that the manifest names, which must all be there."""
    if not (RUN / "manifest.json").exists():
        return None
    manifest = json.loads((RUN / "manifest.json").read_text())
    records = {**manifest["stages"], **manifest["corpora"]}
    assert all((RUN / record["file"]).is_file() for record in records.values())
    return {name: (record["file"], record.get("stale")) for name, record in records.items()}


@pytest.mark.parametrize("seed", range(4))
def test_a_run_is_wholly_old_or_wholly_new_and_counts_its_text(monkeypatch, plain_report, seed):
    machine = Machine(seed, monkeypatch)
    statuses = Counter(machine.step() for _ in range(30))
    assert statuses[0] >= 5
    assert statuses[1] + statuses[130] >= 5
