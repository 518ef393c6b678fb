"""Print the tables of results.md from their data: python docs/reproduce.py DATA [TABLE...]

Each command is run once for each state of the source, and its result is kept in DATA/work. So tables share
their runs, and the same call resumes. A table is a function that returns its rows, the header first.
"""

import csv
import io
import json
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
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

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
COLLECTIONS, CLASSES = ["scifact", "nfcorpus", "cranfield", "cosqa", "cisi"], ["banking77", "stackoverflow"]
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_SPLIT = "--train {0}train{1} --dev {0}dev{1} --test {0}test{1}"
TASKS = {
    "EWT": f"tags {_SPLIT.format('ud/en_ewt-ud-', '.conllu')} --epochs 2",
    "WNUT": "tags --train wnut/wnut17train.conll --dev wnut/emerging.dev.conll"
    " --test wnut/emerging.test.annotated --epochs 8",
    "SQuAD": f"qa {_SPLIT.format('squad/', '.json')}",
    "LitBank": f"coref {_SPLIT.format('litbank/', '')}",
    "TREC": "classify --train trec/train.txt --test trec/test.txt",
}
TAGGER_SCORES = {"Macro-F1": "macro_f1", "Component F1": "component_f1_exact", "Half": "component_f1_half"}


def run(command: str, start: Path | None = None, seed: int | None = None) -> Path:
    """A folder with `command`'s JSON. It begins as a copy of `start`, and {} in the command stands for it."""
    command += f" --seed {seed}" if seed else ""
    folder = Path("work", recipe(SOURCE, command, str(start)))
    if not (folder / "result.json").exists():
        if start and not folder.exists():
            shutil.copytree(
                start,
                folder,
                ignore=shutil.ignore_patterns("result.json", ".run.lock"),
                copy_function=os.link,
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


def _plain(found: dict[str, Any]) -> float:
    return found["score_without_composed" if found["composed"] else "score"]


def scores(folder: Path, suites: Sequence[str], last: str = "") -> list[float]:
    """Those of the folder's last stage, without composed vectors."""
    command = f"eval {last or Run(folder).stages()[-1]} --run {folder} --suite {','.join(suites)}"
    return list(map(_plain, result(run(command + " --analogy-vocab 30000" * ("msr" in suites)))["results"]))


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


def stages() -> Rows:
    names = ["word2vec", "syngcn-control", "syngcn", "semgcn-control", "semgcn"]
    command = f"eval --controls --suite {','.join(EIGHT)} --analogy-vocab 30000 --run"
    runs = [result(run(f"{command} {built(seed=seed)}"))["results"] for seed in SEEDS]
    found = {name: [[_plain(x) for x in own if x["vectors"] == name] for own in runs] for name in names}
    return [["", *EIGHT, "Mean"], *([name, *_cells(each, True)] for name, each in found.items())]


def _start_of_wikipedia(megabytes: int) -> list[bytes]:
    return Path("wiki.txt").read_bytes()[: megabytes * 10**6].splitlines(keepends=True)[:-1]


def sizes() -> Rows:
    rows = [["", "word2vec", "SynGCN", "SemGCN", "With MiniLM"]]
    for size in (2, 10):
        (text := Path(f"work/wiki-{size}.txt")).write_bytes(b"".join(_start_of_wikipedia(size)))
        found = [scores(built(str(text)), EIGHT, name) for name in ("word2vec", "syngcn", "semgcn")]
        found.append(scores(stage(HELD_OUT, stage(f"blend {MINILM}", built(str(text)))), EIGHT))
        rows.append([f"{size} MB", *(cell([statistics.fmean(each)]) for each in found)])
    return rows


def updates() -> Rows:
    lines, names = _start_of_wikipedia(22), ["word2vec", "syngcn", "semgcn"]
    Path("work/old.txt").write_bytes(b"".join(lines[: len(lines) * 10 // 11]))
    Path("work/new.txt").write_bytes(b"".join(lines[len(lines) * 10 // 11 :]))
    old = stage("build work/old.txt --suite simlex")
    folders = [old, stage("build work/new.txt --update --suite simlex", old)]
    rows = [["", "Before", "After", "Cosine"]]
    for name in names:
        a, b = (Run(each).vectors(name).matrix[:10_000] for each in folders)
        means = [cell([statistics.fmean(scores(each, EIGHT, name))]) for each in folders]
        rows.append([name, *means, f"{(unit_rows(a) * unit_rows(b)).sum(axis=1).mean():.3f}"])
    a, b = (Run(each).vectors("texts").embed(map(bytes.decode, lines[:10_000])) for each in folders)
    return [*rows, ["texts", "", "", f"{(a * b).sum(axis=1)[a.any(axis=1)].mean():.3f}"]]


def _with_texts(text: str) -> dict[str, Path]:
    folder = stage(f"build {text} --suite simlex")
    return {"": folder, "With MiniLM: ": stage(f"texts --pretrained {MINILM}", folder)}


def search() -> Rows:
    found: dict[str, list[float]] = {}
    for name in COLLECTIONS:
        for kind, folder in _with_texts(f"search/{name}/corpus.jsonl").items():
            vectors = "texts" if kind else "semgcn,texts"
            command = (
                f"downstream search --test search/{name} --run {folder} --vectors {vectors} -o {{}}/runs"
            )
            summary = result(run(command))
            for each in [*summary["baselines"] * (not kind), *summary["results"]]:
                found.setdefault(kind + each.get("vectors", "BM25"), []).append(each["score"])
    return [["", *COLLECTIONS, "Mean"], *([name, *_cells([each], True)] for name, each in found.items())]


def classes() -> Rows:
    from sentence_transformers import SentenceTransformer

    found: dict[str, list[float]] = {}
    for name in CLASSES:
        (texts, labels), (tested, gold) = (
            np.array(
                list(csv.reader(io.StringIO(Path(f"classes/{name}/{part}.csv").read_text("utf-8"))))[1:]
            ).T
            for part in ("train", "test")
        )
        features = {"TF-IDF": TfidfVectorizer(sublinear_tf=True).fit(texts).transform}
        for kind, folder in _with_texts(f"classes/{name}/train.csv").items():
            features[f"{kind}texts"] = Run(folder).vectors("texts").embed
        features["MiniLM"] = SentenceTransformer(MINILM).encode
        own = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        draws = [
            np.concatenate([np.random.default_rng(n).permutation(x)[:10] for x in own]) for n in range(5)
        ]
        for kind, embed in features.items():
            rows, model = embed(tested.tolist()), LogisticRegression(C=30, max_iter=1000)
            accuracies = [model.fit(embed(texts[x].tolist()), labels[x]).score(rows, gold) for x in draws]
            found.setdefault(kind, []).append(statistics.fmean(accuracies))
    return [["", *CLASSES, "Mean"], *([name, *_cells([each], True)] for name, each in found.items())]


def sentences() -> Rows:
    sets = {"SemGCN": (built(), "semgcn"), "texts": (built(), "texts")}
    sets["texts, --word-weight 0"] = stage("texts --word-weight 0", built()), "texts"
    command = "downstream sts --test stsb-en-dev.csv --seeds 1 -o {}/runs"
    found = {name: result(run(f"{command} --run {x} --vectors {y}")) for name, (x, y) in sets.items()}
    return [["", "STS dev"], *([name, cell([each["results"][0]["score"]])] for name, each in found.items())]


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


def peers() -> Rows:
    rows = {"gensim": "--engine gensim", "FastText": "--engine gensim --subwords"}
    return scored(EIGHT, {name: [word2vec(flags=flags)] for name, flags in rows.items()}, with_mean=True)


def _tasks(tasks: Sequence[str], vectors: dict[str, str]) -> Rows:
    columns = []
    for name in tasks:
        command = f"downstream {TASKS[name]} --vectors {','.join(vectors.values())} --threads 1 -o {{}}/runs"
        found = result(run(f"{command} --run {built()}"))
        baseline = [cell([each["score"]]) for each in found["baselines"][:1]] or [""]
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
    return _tasks(list(TASKS), vectors | {name: name for name in ("word2vec", "syngcn", "semgcn")})


def _rank(folder: Path, word: str, other: str) -> int:
    vectors = Run(folder).vectors(Run(folder).stages()[-1])
    return [near for near, _ in vectors.nearest(word, len(vectors))].index(other) + 1


def senses() -> Rows:
    starts, command = [built("articles", seed) for seed in SEEDS], f"semgcn --hold-out {','.join(BIO)}"
    rows = [["", *(Path(suite).stem for suite in BIO), "arm: group", "hr: hour"]]
    rows.append(["SynGCN", *_cells([scores(each, BIO, "syngcn") for each in starts], False), "", ""])
    for flags in (" --no-gates", ""):
        folders = [stage(command + flags, *each) for each in zip(starts, SEEDS, strict=True)]
        ranks = ([_rank(each, *pair) for each in folders] for pair in (("arm", "group"), ("hr", "hour")))
        cells = _cells([scores(each, BIO, "semgcn") for each in folders], False)
        rows.append([f"SemGCN{flags}", *cells, *(f"{statistics.median(each):,}" for each in ranks)])
    return rows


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


def tagger() -> Rows:
    data = f"{ESSAYS.format('Essay')} --test essays/Essay_Level/test.dat --vectors syngcn,semgcn"
    command = f"tagger compare {data} --threads 1 -o {{}}/comparison --run {{}}"
    found, keys = result(run(command, built()))["results"], TAGGER_SCORES.values()
    rows = [[row["name"], *(cell(row["test"][key]["values"]) for key in keys)] for row in found]
    return [["", *TAGGER_SCORES], *rows]


def emotions() -> Rows:
    means = result(run("pairs crossval ecpe --threads 1 -o {}"))["mean"].items()
    return [
        ["", "Precision", "Recall", "F1"],
        *([name, *(cell([x]) for x in mean.values())] for name, mean in means),
    ]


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
    search,
    classes,
    sentences,
    stages,
    peers,
    neighbours,
    sizes,
    senses,
    updates,
]
_ALL += [ontologies, french, trees, tasks, tagger, emotions, relations]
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
