"""What only a large corpus sets off, here with the thresholds lowered."""

import shutil
import sys
import tracemalloc
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import numbered_parses, numbered_words, tree_conllu, write

from embedtool import Run
from embedtool.corpus import blocks, numbered, schedule
from embedtool.corpus.schedule import Schedule
from embedtool.corpus.spool import Spool
from embedtool.io import files
from embedtool.runs import checkpoint


def as_file(name, sentences):
    if name == "text":
        return write(name, "".join(" ".join(words) + "\n" for words in sentences))
    trees = (tree_conllu(words, range(len(words)), ["dep"] * len(words)) for words in sentences)
    return write("text.conllu", "".join(trees))


def encoded(name, path, max_vocab=None):
    number = numbered_parses if name == "parses" else numbered_words
    found = number(path, min_count=3, max_vocab=max_vocab)
    return found.vocabulary, found.ids


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr("embedtool.corpus.reading.text._PASSAGE_BYTES", 1)
    monkeypatch.setattr("embedtool.corpus.reading.boilerplate._LONGEST", 3000)
    monkeypatch.setattr(blocks, "PAGE_WORDS", 500)
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 3000)


@pytest.mark.parametrize("max_vocab", [None, 100])
@pytest.mark.parametrize("name", ["text", "conllu", "parses"])
def test_counts_stay_exact_when_the_words_go_to_disk(small_pages, name, max_vocab):
    sentences = [[f"é{n}" for n in row] for row in np.random.default_rng(0).zipf(1.1, (1500, 8))]
    counts = Counter(word for words in sentences for word in words)
    assert len(counts) > 10 * blocks.PAGE_WORDS
    expected = {word: count for word, count in counts.most_common(max_vocab) if count >= 3}
    vocabulary, ids = encoded(name, as_file(name, sentences), max_vocab)
    assert list(zip(vocabulary.words, vocabulary.counts, strict=True)) == list(expected.items())
    assert (vocabulary.tokens, vocabulary.types) == (12_000, len(counts))
    assert [vocabulary.words[i] for i in ids if i >= 0] == [w for s in sentences for w in s if w in expected]


@pytest.mark.parametrize("name", ["text", "conllu", "parses"])
def test_a_longer_tail_takes_no_more_memory(small_pages, monkeypatch, name):
    # How far a thread gets ahead is bounded, but depends on the timing.
    monkeypatch.setattr(
        "embedtool.compute.workers.bounded_map", lambda pool, work, jobs, ahead: map(work, jobs)
    )
    peaks = []
    for lines in (500, 500, 5000):  # the first run loads the kernels
        path = as_file(name, (["a", *(f"w{line}x{n}" for n in range(8))] for line in range(lines)))
        tracemalloc.start()
        assert encoded(name, path)[0].words == ["a"]
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells how much of mapped files is resident")
def test_counting_phrases_holds_only_a_stretch_of_the_corpus(monkeypatch):
    text = numbered_words(write("a.txt", "heart attack\n"), min_count=1)
    text.with_phrases({("heart", "attack"): "heart_attack"}, 1)  # loads the kernel
    ids, resident, count = Spool(np.int32), [], numbered.count_phrases
    for _ in range(1000):
        ids.append(np.tile(text.ids, 10_000))
    text, before = replace(text, ids=ids.mapped()), psutil.Process().memory_info().shared

    def watched(*arguments):
        count(*arguments)
        resident.append(psutil.Process().memory_info().shared - before)

    monkeypatch.setattr(numbered, "count_phrases", watched)
    assert text.with_phrases({("heart", "attack"): "heart_attack"}, 1).vocabulary.counts[-1] == 10_000_000
    assert max(resident) < text.ids.nbytes / 3


@pytest.mark.parametrize("command", ["word2vec toy.txt", "word2vec toy.conllu"])
def test_a_file_named_twice_is_read_twice(cli, text, parses, command):
    once, twice = (cli(command, *command.split()[1:] * more, "--json").json["tokens"] for more in (0, 1))
    assert twice == 2 * once


@pytest.mark.parametrize("count", [0, 2, 5000])
def test_the_parts_of_an_epoch_hold_each_span_once(count):
    spans = np.arange(2 * count).reshape(-1, 2)
    plan, orders = Schedule(spans, 3 * schedule.PART_TOKENS, 7, seed=1), []
    for epoch in (1, 2):
        jobs = [job for part in range(plan.parts) for job in plan.jobs(epoch, part)]
        orders.append([span for job in jobs for span in job.spans.tolist()])
        assert sorted(orders[-1]) == spans.tolist()
        assert [job.done for job in jobs] == sorted({job.done for job in jobs})
    assert count < 100 or orders[0] != orders[1]


@pytest.mark.parametrize("command", ["word2vec toy.txt", "syngcn --parses toy.conllu --init random"])
def test_a_trainer_resumes_within_an_epoch(cli, text, parses, monkeypatch, command):
    monkeypatch.setattr(schedule, "PART_TOKENS", 3600)
    stage, command = command.split()[0], f"{command} -C 8 --sample 0 --epochs 2 --threads 1 --json"
    unbroken = cli(command).json["losses"], Run().vectors(stage).matrix.tobytes()
    parts, jobs = [], Schedule.jobs

    def interrupted(self, *place):
        parts.append(place)
        if len(parts) == 3:
            raise KeyboardInterrupt
        return jobs(self, *place)

    monkeypatch.setattr(checkpoint, "_is_due", lambda *_: True)
    monkeypatch.setattr(Schedule, "jobs", interrupted)
    shutil.rmtree("embedtool-run")
    cli(command, status=130)
    assert Path(f"embedtool-run/{stage}.checkpoint").exists()
    assert (cli(command).json["losses"], Run().vectors(stage).matrix.tobytes()) == unbroken
    assert parts[2:] == [(1, 2), (1, 2), (2, 0), (2, 1), (2, 2)]
