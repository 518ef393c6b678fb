"""Print the tables of results.md from their data: python docs/reproduce.py DATA [TABLE...]

Each command is run once for each state of the source, and its result is kept in DATA/work. So tables share
their runs, and the same call resumes. A table is a function that returns its rows, the header first.
"""

import json
import math
import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import numpy as np
from nltk.stem import SnowballStemmer

from embedtool import Run, Vectors
from embedtool.compute.arrays import centred_units, unit_rows
from embedtool.graphs.lexicons.ontology import read_ontology
from embedtool.graphs.parsing.fast.examples import make_examples
from embedtool.graphs.parsing.fast.model import ENGLISH, Model
from embedtool.graphs.parsing.fast.training import agreement
from embedtool.graphs.parsing.fast.treebank import read_treebank
from embedtool.graphs.semgcn.graph import WordGraph
from embedtool.runs.recipe import digest, recipe

Rows = list[list[str]]

ROOT = Path(__file__).resolve().parent.parent
SOURCE = digest([sorted((ROOT / folder).rglob("*.py")) for folder in ("embedtool", "graphs", "eval")])
SEEDS = (1, 2, 3)
RATED = ["ws353s", "ws353r", "simlex", "rw", "men", "simverb"]
EIGHT = [*RATED, "msr", "google"]
BIO = [f"bio/{name}.txt" for name in ("UMNSRS-sim", "UMNSRS-rel", "Bio-SimLex", "Bio-SimVerb")]
HELD_OUT = f"semgcn --hold-out {','.join(RATED)}"
ESSAYS = "essays/{0}_Level/train.dat --dev essays/{0}_Level/dev.dat"
BASE = "--no-characters --no-crf --no-position --no-sentences --no-repeats --no-excerpts"
BASE += " --adversarial 0 --epochs 20"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_SPLIT = "--train {0}train{1} --dev {0}dev{1} --test {0}test{1}"
TASKS = {
    "EWT": f"tags {_SPLIT.format('ud/en_ewt-ud-', '.conllu')} --epochs 2",
    "WNUT": "tags --train wnut/wnut17train.conll --dev wnut/emerging.dev.conll"
    " --test wnut/emerging.test.annotated --epochs 8",
    "SQuAD": f"qa {_SPLIT.format('squad/', '.json')}",
    "LitBank": f"coref {_SPLIT.format('litbank/', '')}",
    "STS dev": "sts --test stsb-en-dev.csv",
    "TREC": "classify --train trec/train.txt --test trec/test.txt",
    "NCBI-disease": "tags --train ncbi/train.tsv --dev ncbi/devel.tsv --test ncbi/test.tsv",
    "AbstRCT": f"tags {_SPLIT.format('abstrct/neoplasm/', '.tsv')} --epochs 5",
}
TAGGER_SCORES = {"Macro-F1": "macro_f1", "Component F1": "component_f1_exact", "Half": "component_f1_half"}


def run(command: str, start: Path | None = None, seed: int | None = None) -> Path:
    """A folder with `command`'s JSON. It begins as a copy of `start`, and {} in the command stands for it."""
    command += f" --seed {seed}" if seed else ""
    folder = Path("work", recipe(SOURCE, command, str(start)))
    if not (folder / "result.json").exists():
        if start and not folder.exists():
            shutil.copytree(
                start, folder, ignore=shutil.ignore_patterns("result.json"), copy_function=os.link
            )
        folder.mkdir(parents=True, exist_ok=True)
        print(f"embedtool {command}", file=sys.stderr)
        arguments = [sys.executable, "-m", "embedtool", *command.replace("{}", str(folder)).split()]
        (folder / "result.json").write_bytes(subprocess.check_output([*arguments, "--json", "-q"]))
    return folder


def result(folder: Path) -> Any:
    return json.loads((folder / "result.json").read_bytes())


def stage(command: str, start: Path | None = None, seed: int = 1) -> Path:
    return run(f"{command} --run {{}}{'' if '--threads' in command else ' --threads 2'}", start, seed)


def word2vec(seed: int = 1, flags: str = "") -> Path:
    return stage(f"word2vec wiki.tok.txt --tokenized {flags}".strip(), None, seed)


def syngcn(seed: int = 1, flags: str = "") -> Path:
    return stage(f"syngcn --parses parses {flags}".strip(), word2vec(seed), seed)


def scores(folder: Path, suites: Sequence[str], key: str = "score", last: str = "") -> list[float]:
    """Those of the folder's last stage. The `score` leaves out composed vectors."""
    last = last or Run(folder).stages()[-1]
    command = f"eval {last} --run {folder} --oov skip --suite {','.join(suites)}"
    command += " --analogy-vocab 30000" * ("msr" in suites)
    found = result(run(command))["results"]
    if key == "score":
        return [each["score_without_composed" if each["composed"] else key] for each in found]
    return [math.nan if each[key] is None else each[key] for each in found]


def cell(values: Sequence[float]) -> str:
    spread = f" ±{100 * statistics.stdev(values):.1f}" if values[1:] else ""
    return f"{100 * statistics.fmean(values):.1f}{spread}"


def _cells(found: list[list[float]], with_mean: bool) -> list[str]:
    return list(map(cell, [*zip(*found, strict=True), *[list(map(statistics.fmean, found))] * with_mean]))


def scored(suites: Sequence[str], rows: dict[str, list[Path]], with_mean: bool = False) -> Rows:
    """A row for each list of runs, which differ in their seeds."""
    table = [["", *(Path(suite).stem for suite in suites), *["Mean"] * with_mean]]
    for name, folders in rows.items():
        table.append([name, *_cells([scores(folder, suites) for folder in folders], with_mean)])
    return table


def built(text: str = "wiki.txt", seed: int = 1, flags: str = "") -> Path:
    return stage(f"build {text} --hold-out {','.join(RATED)} --suite simlex {flags}".strip(), None, seed)


def _each_stage(folders: Sequence[Path], suites: Sequence[str]) -> Rows:
    rows = [["", *(Path(suite).stem for suite in suites), "Mean"]]
    for name in ("word2vec", "syngcn-control", "syngcn", "semgcn-control", "semgcn"):
        rows.append([name, *_cells([scores(folder, suites, last=name) for folder in folders], True)])
    return rows


def stages() -> Rows:
    return _each_stage([built(seed=seed) for seed in SEEDS], EIGHT)


def _ten(vectors: Vectors, word: str) -> list[str]:
    return [near for near, _ in vectors.nearest(word, 10)] if word in vectors else []


def _recalls(vectors: Vectors) -> list[float]:
    """Of all the related names, and of those that have no three letters of the word."""
    found: list[list[float]] = [[], []]
    for word, names in json.loads(Path("see-also.json").read_bytes()).items():
        trigrams, near = [word[at : at + 3] for at in range(len(word) - 2)], set(_ten(vectors, word))
        unlike = [name for name in names if not any(map(name.__contains__, trigrams))]
        for shares, wanted in zip(found, (names, unlike), strict=True):
            shares += [len(near & set(wanted)) / min(len(wanted), 10)] if wanted else []
    return list(map(statistics.fmean, found))


def _look_alikes(vectors: Vectors) -> float:
    stem, found = SnowballStemmer("english").stem, []
    for word in vectors.words[500 : min(5000, len(vectors) // 4) : 5]:
        for near in _ten(vectors, word) if word.isalpha() and len(word) > 4 else []:
            is_alike = SequenceMatcher(None, word, near).find_longest_match().size >= max(4, 0.6 * len(word))
            found.append(is_alike and 3 * vectors.index[near] > len(vectors) and stem(near) != stem(word))
    return statistics.fmean(found)


def neighbours() -> Rows:
    man = [Run(stage("build man --suite simlex", None, seed)) for seed in SEEDS]
    wikipedia = [Run(built(seed=seed)) for seed in SEEDS]
    rows = [["", "Related names", "Spelt otherwise", "Look-alikes"]]
    for name in ("word2vec", "syngcn", "semgcn"):
        pairs = zip(man, wikipedia, strict=True)
        found = [[*_recalls(pages.vectors(name)), _look_alikes(text.vectors(name))] for pages, text in pairs]
        rows.append([name, *_cells(found, False)])
    return rows


def best() -> Rows:
    return _each_stage([built(flags="--preset best")], EIGHT)


def peers() -> Rows:
    rows = {"gensim": "--engine gensim", "FastText": "--engine gensim --subwords"}
    return scored(EIGHT, {name: [word2vec(flags=flags)] for name, flags in rows.items()}, with_mean=True)


def sizes() -> Rows:
    names, counts = ["word2vec", "syngcn-control", "syngcn", "semgcn"], (5, 15, 30, 60)
    rows = [["", *(f"{count} epochs" for count in counts), "Default", *names]]
    for size in (2, 10):
        text = Path(f"work/wiki-{size}.txt")
        text.write_bytes(Path("wiki.txt").read_bytes()[: size * 10**6].rpartition(b"\n")[0])
        commands = [*(f"word2vec {text} --epochs {count}" for count in counts), f"word2vec {text}"]
        found = [scores(stage(command), EIGHT) for command in commands]
        found += [scores(built(str(text)), EIGHT, last=name) for name in names]
        rows.append([f"{size} MB", *(cell([statistics.fmean(each)]) for each in found)])
    return rows


def _tenth_parsed() -> Path:
    shards, tenth = sorted(stage("parse articles").glob("parses/*.conllu")), Path("work/tenth.conllu")
    tenth.write_bytes(b"".join(map(Path.read_bytes, shards[::10])))
    return tenth


def domain() -> Rows:
    whole, tenth = built("articles"), _tenth_parsed()
    rows = [["", *(Path(suite).stem for suite in BIO)]]
    for name, folder in (("All parsed", whole), ("A tenth", stage(f"syngcn --parses {tenth}", whole))):
        found = result(run(f"eval word2vec syngcn --run {folder} --suite {','.join(BIO)}"))["comparisons"]
        rows.append([name, *(f"{cell([x['difference']])} (p = {x['p_value']:.2f})" for x in found)])
    return rows


def _blended(text: str, source: str, suites: Sequence[str]) -> dict[str, list[float]]:
    """The source alone is cut to the corpus's words."""
    folder = stage(f"blend {source}", built(text))
    refined, own = (
        stage(f"semgcn --hold-out {','.join(BIO if suites == BIO else RATED)}", folder),
        Run(folder).vectors("blend"),
    )
    if source == MINILM:
        alone = Vectors(own.words, own.state["encoded"])
    else:
        whole = Vectors.load(source)
        alone = Vectors(words := [word for word in own if word in whole], [whole[word] for word in words])
    alone.save(folder / "source.npz")
    name = Path(source).stem
    return {
        name: scores(folder, suites, last=f"{folder}/source.npz"),
        f"Blend with {name}": scores(folder, suites),
        f"SemGCN on the blend with {name}": scores(refined, suites),
    }


def _blends(text: str, suites: Sequence[str]) -> Rows:
    found = {"SynGCN": scores(built(text), suites, last="syngcn")}
    found |= _blended(text, MINILM, suites) | _blended(text, "en_core_web_lg.bin", suites)
    return [
        ["", *(Path(suite).stem for suite in suites), "Mean"],
        *([name, *_cells([each], True)] for name, each in found.items()),
    ]


def blends() -> Rows:
    return _blends("wiki.txt", EIGHT)


def domain_blends() -> Rows:
    return _blends("articles", BIO)


def updates() -> Rows:
    lines, names = Path("wiki.txt").read_bytes().splitlines(keepends=True), ["word2vec", "syngcn", "semgcn"]
    Path("work/old.txt").write_bytes(b"".join(lines[: len(lines) * 10 // 11]))
    Path("work/new.txt").write_bytes(b"".join(lines[len(lines) * 10 // 11 :]))
    old = built("work/old.txt")
    folders = {"Before": old, "A full rebuild": built()}
    folders |= {
        text: stage(f"build {text} --update --suite simlex", old) for text in ("work/new.txt", "articles")
    }
    rows = [["", "Words", *names, *(f"Cosine, {name}" for name in names)]]
    for title, folder in folders.items():
        sets = [[Run(each).vectors(name) for each in (old, folder)] for name in names]
        cosines = [
            np.mean([unit_rows(a[word]) @ unit_rows(b[word]) for word in a.words[:10_000]]) for a, b in sets
        ]
        means = [cell([statistics.fmean(scores(folder, EIGHT, last=name))]) for name in names]
        rows.append([title, f"{len(sets[0][1]):,}", *means, *(f"{each:.3f}" for each in cosines)])
    return rows


def _tasks(tasks: Sequence[str], vectors: dict[str, str]) -> Rows:
    columns = []
    for name in tasks:
        command = f"downstream {TASKS[name]} --vectors {','.join(vectors.values())} --threads 1 -o {{}}/runs"
        found = result(run(f"{command} --run {built()}"))
        baseline = [cell([each["score"]]) for each in found["baselines"]] or [""]
        columns.append([name, *(cell(each["values"]) for each in found["results"]), *baseline])
    return [list(row) for row in zip(["", *vectors, "Baseline"], *columns, strict=True)]


def _exported(folder: Path, name: str) -> str:
    return str(run(f"export {name} --run {folder} -o {{}}/v.npz") / "v.npz")


def tasks() -> Rows:
    peers = {"gensim": "--engine gensim", "FastText": "--engine gensim --subwords"}
    vectors = {
        "Random": "random",
        **{name: _exported(word2vec(flags=flags), "word2vec") for name, flags in peers.items()},
    }
    return _tasks(list(TASKS)[:6], vectors | {name: name for name in ("word2vec", "syngcn", "semgcn")})


def domain_tasks() -> Rows:
    return _tasks(
        list(TASKS)[6:], {"Wikipedia": "syngcn", "Articles": _exported(built("articles"), "syngcn")}
    )


def threads() -> Rows:
    counts = (2, 8, 32, 64)
    starts = {count: word2vec(flags=f"--threads {count}") for count in counts}
    refined = {count: syngcn(flags=f"--epochs 3 --threads {count}") for count in counts}
    rows = {
        f"{name}, {count} threads": [runs[count]]
        for name, runs in (("word2vec", starts), ("SynGCN", refined))
        for count in counts
    }
    return scored(EIGHT, rows, with_mean=True)


def losses() -> Rows:
    rows = [["", "Epochs", "First", "Second", "Last"]]
    for name in ("word2vec", "syngcn", "semgcn"):
        found = Run(built()).record(name)["losses"]
        rows.append([name, str(len(found)), *(f"{found[epoch]:.3f}" for epoch in (0, 1, -1))])
    return rows


def wordnet() -> Rows:
    folder = stage("semgcn", built())
    keys = {"All pairs": "score", "Share that are edges": "graph_share", "The others": "score_outside_graph"}
    return [
        ["", *RATED],
        *([name, *(cell([x]) for x in scores(folder, RATED, key))] for name, key in keys.items()),
    ]


def gensim() -> Rows:
    start = word2vec(flags="--engine gensim -o {}/vectors.bin")
    refined = stage(f"syngcn --parses parses --init {start}/vectors.bin")
    rows = {"gensim": [start], "SynGCN": [refined], "SemGCN": [stage(f"{HELD_OUT} {start}/vectors.bin")]}
    return scored(["simlex", "simverb", "men", "msr"], rows)


def syngcn_ablations() -> Rows:
    command = "syngcn --parses --epochs 2"
    variants = ["", "--no-gates", "--shared-weights", "--reach 0", "--form-weight 0", "--init random"]
    rows = {flags or "Default": [stage(f"{command} {flags}".strip(), built())] for flags in variants}
    rows["--preset paper"] = [stage(f"{command} --preset paper -C 100", built())]
    return scored(EIGHT, rows, with_mean=True)


def semgcn_ablations() -> Rows:
    relations = ["synonym", "synonym,antonym", "hypernym,hyponym"]
    variants = ["--no-gates", "--shared-weights", "--no-self-loop", "--no-spread"]
    variants += [*(f"--relations {each}" for each in relations), "--preset paper", "--method retrofit"]
    rows = {flags: [stage(f"{HELD_OUT} {flags}", built())] for flags in variants}
    return scored(EIGHT, {"Default": [built()], **rows}, with_mean=True)


def _by_parser(text: str, spacy: Path) -> dict[str, list[Path]]:
    starts = {seed: stage(f"word2vec {text}", None, seed) for seed in SEEDS}
    rows = {"word2vec": list(starts.values())}
    for name, parses in (("spaCy's parses", spacy), ("the fast parser's", stage(f"parse {text}") / "parses")):
        rows[f"SynGCN on {name}"] = [stage(f"syngcn --parses {parses}", starts[seed], seed) for seed in SEEDS]
    return rows


def parsers() -> Rows:
    return scored(EIGHT, _by_parser("wiki.txt", Path("parses")), with_mean=True)


def trials() -> Rows:
    return scored(BIO, _by_parser("trials.txt", stage("parse trials.txt --parser spacy") / "parses"))


def terms() -> Rows:
    suites = [*BIO, "bio/MayoSRS.txt"]
    builds = {
        flags: stage(f"build articles --suite simlex {flags}".strip())
        for flags in ("--no-ngrams --no-compounds", "--no-ngrams", "--phrases --subwords")
    }
    rows = [["", *(Path(suite).stem for suite in suites)]]
    for name in ("word2vec", "syngcn"):
        files = [run(f"export {name} --run {each} -o {{}}/v.npz") / "v.npz" for each in builds.values()]
        found = result(run(f"eval {' '.join(map(str, files))} --suite {','.join(suites)}"))["results"]
        for flags, file in zip(builds, files, strict=True):
            own = [each for each in found if each["vectors"] == str(file)]
            rows.append([f"{name} {flags}", *(cell([each["common_score"]]) for each in own)])
        rows.append(["Pairs that all cover", *(str(each["common_items"]) for each in own)])
        rows.append(["The last, on all pairs", *(f"{cell([x['score']])} ({x['covered']})" for x in own)])
    return rows


def senses() -> Rows:
    start = built("articles")
    folders = {"SynGCN": start}
    for flags in ("--no-gates", ""):
        command = f"semgcn --hold-out {','.join(BIO)} {flags}".strip()
        folders[f"SemGCN {flags}"] = stage(command, start)
    rows = [["", *(Path(suite).stem for suite in BIO), "arm: group", "arm: limb", "hr: hour"]]
    for name, folder in folders.items():
        last = name.split()[0].lower()
        vectors = Run(folder).vectors(last)
        near = {word: [other for other, _ in vectors.nearest(word, len(vectors))] for word in ("arm", "hr")}
        pairs = [("arm", "group"), ("arm", "limb"), ("hr", "hour")]
        ranks = [f"{near[word].index(other) + 1:,}" for word, other in pairs]
        rows.append([name, *(cell([x]) for x in scores(folder, BIO, last=last)), *ranks])
    return rows


def weak_start() -> Rows:
    command = f"syngcn --parses {_tenth_parsed()}"
    starts = [stage(command, stage("word2vec articles", None, seed), seed) for seed in SEEDS]
    refined = [stage(f"semgcn --hold-out {','.join(BIO)}", *each) for each in zip(starts, SEEDS, strict=True)]
    return scored(BIO, {"SynGCN": starts, "SemGCN": refined})


def ontologies() -> Rows:
    files = sorted(Path("ontologies").glob("*.obo"))
    flags = " ".join(f"--ontology {file}" for file in files)
    joined = stage(f"build articles --suite simlex --phrases --subwords --syngcn-epochs 3 {flags}")
    start, random = Run(joined).vectors("syngcn"), np.random.default_rng(1)
    graph = WordGraph(start)
    for file in files:
        graph.add_wordnet(read_ontology(file, "en").table, ["synonym"], is_curated=True)
    held = random.permutation(graph.pairs().T)[: graph.pairs().shape[1] // 5]
    pairs, path = [[start.words[row] for row in pair] for pair in held], joined / "held-out.tsv"
    path.write_text("".join(f"{a}\t{b}\t{n % 10}\n" for n, (a, b) in enumerate(pairs)), "utf-8")
    sets = {"The start, centred": Vectors(start.words, centred_units(start.matrix))}
    for variant in ("--method retrofit --wordnet none", "--wordnet none", ""):
        folder = stage(f"semgcn {flags} --hold-out {path} {variant}".strip(), joined)
        sets[f"semgcn {variant}"] = Run(folder).vectors("semgcn")
    rows, draws = (
        [[f"{len(pairs):,} pairs", "Found", "95% interval"]],
        random.choice(len(pairs), (2000, len(pairs))),
    )
    for name, vectors in sets.items():
        found = np.array([[b in dict(vectors.nearest(a, 10)) for a, b in (x, x[::-1])] for x in pairs]).mean(
            1
        )
        bounds = np.quantile(found[draws].mean(axis=1), [0.025, 0.975])
        rows.append([name, cell([found.mean()]), " to ".join(cell([x]) for x in bounds)])
    return rows


def french() -> Rows:
    suite = "multisimlex-fr.tsv"
    flags = f"--model fr_core_news_md --ontology wn-data-fra.tab --hold-out {suite} --suite {suite}"
    folder = stage(f"build novels --lang fr --teacher spacy {flags}")
    names = ["word2vec", "syngcn", "semgcn"]
    return [["", *names], ["Multi-SimLex", *(cell(scores(folder, [suite], last=name)) for name in names)]]


def subwords() -> Rows:
    rows = {}
    for flags in ("", "--phrases", "--subwords"):
        start = stage(f"word2vec wiki.txt {flags}".strip())
        refined = stage("syngcn --epochs 3 --parses parses", start)
        rows |= {f"word2vec {flags}": [start], f"SynGCN {flags}": [refined]}
    return scored(EIGHT, rows, with_mean=True)


def trees() -> Rows:
    english = Model.load(ENGLISH).about["agreement"]
    treebank = stage("parse trials.txt --tokenized --treebank ud/en_ewt-ud-train.conllu")
    test = make_examples(read_treebank(Path("ud/en_ewt-ud-test.conllu")), tokenized=True)
    french = stage("parse novels --lang fr --teacher spacy --model fr_core_news_md")
    found = {
        "English, on Wikipedia": english["wiki"],
        "English, on trial reports": english["trials"],
        "EWT": agreement(Model.load(treebank / "parses/fast-parser.npz"), test),
        "French": result(french)["learnt"]["agreement"],
    }
    rows = [
        [name, f"{each['tokens']:,}", cell([each["uas"]]), cell([each["las"]])]
        for name, each in found.items()
    ]
    return [["", "Tokens", "UAS", "LAS"], *rows]


def _on_essays(vectors: str, flags: str = "", start: Path | None = None) -> Rows:
    data = f"{ESSAYS.format('Essay')} --test essays/Essay_Level/test.dat --vectors {vectors}"
    command = f"tagger compare {data} {flags} --threads 1 -o {{}}/comparison --run {{}}"
    found, keys = result(run(command, start or stage("semgcn", syngcn())))["results"], TAGGER_SCORES.values()
    rows = [[row["name"], *(cell(row["test"][key]["values"]) for key in keys)] for row in found]
    return [["", *TAGGER_SCORES], *rows]


def tagger() -> Rows:
    return _on_essays("syngcn,semgcn", start=built())


def attention() -> Rows:
    varied = "--vary attention=none,word,context --vary activation=sigmoid,linear,tanh,relu,softmax"
    return _on_essays("syngcn", f"{BASE} {varied}")


def tagger_inputs() -> Rows:
    encoded = _on_essays("none,syngcn", f"{BASE} --contextual {MINILM}")
    rows = [[f"Encoder and {name}", *cells] for name, *cells in encoded[1:]]
    return _on_essays("random,word2vec,syngcn,semgcn", BASE) + rows


def _crossval(flags: str = "") -> Any:
    return result(run(f"pairs crossval ecpe {flags} --threads 1 -o {{}}"))


def emotions() -> Rows:
    means = _crossval()["mean"].items()
    return [
        ["", "Precision", "Recall", "F1"],
        *([name, *(cell([x]) for x in mean.values())] for name, mean in means),
    ]


def pair_ablations() -> Rows:
    variants = ["", *(f"--graph-layers {count}" for count in (0, 1, 3))]
    rows = [["", "Fold 1", "Fold 2", "Fold 3", "Mean"]]
    for flags in [*variants, "--positions plain", "--positions none", "--no-clause-losses"]:
        found = [
            fold["test"]["pair"]["f1"] for fold in _crossval(f"--only 1,2,3 --epochs 5 {flags}")["folds"]
        ]
        rows.append([flags or "Default", *(cell([x]) for x in [*found, statistics.fmean(found)])])
    return rows


def _model(kind: str, level: str, seed: int = 1) -> Path:
    command = (
        f"{kind} train {ESSAYS.format(level)} --vectors syngcn --run {built()} --threads 1 -o {{}}/model"
    )
    return run(command, None, seed) / "model"


def _score(kind: str, model: Path, level: str, flags: str = "") -> Any:
    test = f"essays/{level}_Level/test.dat"
    return result(
        run(f"{kind} score {test} {run(f'{kind} predict {model} {test} {flags} -o {{}}/out.dat')}/out.dat")
    )


def links() -> Rows:
    found = [_score("pairs", _model("pairs", level), level) for level in ("Paragraph", "Essay")]
    rules = [[rule, *(cell([x["baselines"][rule]["f1"]]) for x in found)] for rule in found[0]["baselines"]]
    return [["", "Paragraphs", "Essays"], ["The ranker", *(cell([x["pair"]["f1"]]) for x in found)], *rules]


def relations() -> Rows:
    ranker = _model("pairs", "Essay")
    found = {
        "Our tagger and ranker": [
            _score("tagger", _model("tagger", "Essay", seed), "Essay", f"--links {ranker}") for seed in SEEDS
        ],
        "Our ranker on gold components": [_score("pairs", ranker, "Essay")],
    }
    rows = [
        [name, *(cell([x["relation_f1"][level]["f1"] for x in runs]) for level in ("exact", "half"))]
        for name, runs in found.items()
    ]
    return [["Relation F1", "Exact", "Half"], *rows]


_ALL: list[Callable[[], Rows]] = [
    stages,
    peers,
    neighbours,
    best,
    sizes,
    domain,
    threads,
    losses,
    wordnet,
    gensim,
    syngcn_ablations,
    semgcn_ablations,
]
_ALL += [parsers, trials, terms, subwords, senses, weak_start, ontologies, french, trees]
_ALL += [blends, domain_blends, updates, tasks, domain_tasks]
_ALL += [tagger, attention, tagger_inputs, emotions, pair_ablations, links, relations]
TABLES = {table.__name__: table for table in _ALL}


def markdown(rows: Rows) -> Iterable[str]:
    return (f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def main(data: str = "", *names: str) -> None:
    if not (data and Path(data).is_dir()) or not set(names) <= set(TABLES):
        sys.exit(f"Give the folder of the data, and then any of these tables: {' '.join(TABLES)}")
    os.chdir(data)
    for name in names or TABLES:
        try:
            print(f"`{name}`", "", *markdown(TABLES[name]()), "", sep="\n", flush=True)
        except subprocess.CalledProcessError:
            sys.exit(f"The table `{name}` could not be made. docs/results.md lists the data that it needs.")


if __name__ == "__main__":
    main(*sys.argv[1:])
