import itertools
import json
import resource
import shutil
from pathlib import Path

import pytest
from helpers import snapshot, write

from embedtool import EmbedtoolError
from embedtool.exports.folders import check_folder, writing_folder

MINE = [".env", ".gitattributes", ".git/HEAD", "README.md", "vocab/notes.txt", "vocab/.keep"]
FILES = ["config.json", "model", "vocab/rows"]


@pytest.fixture(params=["model2vec", "spacy"])
def command(request, saved):
    if request.param == "spacy":
        pytest.importorskip("spacy", reason="needs the spacy extra")
    saved("a b c")
    return f"export v.npz --format {request.param} -o"


def export(content, names=FILES):
    with writing_folder(Path("out")) as new:
        for name in names:
            write(new / name, content)


def contents(names):
    return {Path("out", name).read_text() for name in names if Path("out", name).exists()}


def partials():
    return list(Path().glob(".*.partial"))


def test_an_export_keeps_what_no_export_wrote(cli, saved, command):
    for name in MINE:
        write(f"out/{name}", "mine")
    cli(f"{command} out")
    first = snapshot("out")
    saved("d e f g")
    assert cli(f"{command} out --json").json["bytes"] > 1000
    second = snapshot("out")
    assert second.keys() == first.keys()
    assert second != first
    assert [Path("out", name).read_text() for name in MINE] == ["mine"] * len(MINE)


def test_an_edited_file_is_refused_before_the_vectors_are_read(cli, command):
    cli(f"{command} out")
    config = write(next(Path("out").glob("config.*")), "edited")
    write("v.npz", "damaged")
    before = snapshot(".")
    assert f"{config} would be replaced" in cli(f"{command} out", status=1).err
    assert snapshot(".") == before


def test_another_folder_or_a_file_is_refused(cli, command):
    before = snapshot(".")
    for name in (".", "v.npz"):
        cli(f"{command} {name}", status=1)
    assert snapshot(".") == before


def test_a_repositorys_own_file_is_not_replaced():
    write("out/.git/HEAD", "mine")
    write("out/config.json", "mine")
    before = snapshot(".")
    with pytest.raises(EmbedtoolError, match=r"config\.json would be replaced"):
        export("new")
    assert snapshot(".") == before


def test_a_list_without_checksums_vouches_for_nothing():
    write("out/config.json", "perhaps edited")
    write("out/.embedtool-export", json.dumps(["config.json"]))
    with pytest.raises(EmbedtoolError, match=r"config\.json would be replaced"):
        check_folder(Path("out"))
    Path("out/config.json").unlink()
    export("new")
    assert contents(FILES) == {"new"}


def test_the_files_of_another_format_go():
    export("old")
    export("new", ["other"])
    assert {path.name for path in Path("out").iterdir()} == {".embedtool-export", "other"}


def test_a_full_disk_is_explained_and_changes_nothing(cli, saved, command):
    cli(f"{command} out")
    saved(" ".join(f"w{number}" for number in range(3000)))
    before, limits = snapshot("."), resource.getrlimit(resource.RLIMIT_FSIZE)
    for size in (1000, 100_000, 150_000):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
        try:
            error = cli(f"{command} out", status=1).err
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert "Cannot write out" in error
        assert snapshot(".") == before


def test_a_live_export_is_left_alone_and_a_dead_one_is_cleaned():
    write(".out.0123456789ab.partial/model", "of a killed export")
    with writing_folder(Path("out")) as live:
        write(live / "model", "first")
        export("second")
        assert len(partials()) == 1
    assert (contents(FILES), partials()) == ({"first"}, [])


def test_a_kill_at_any_rename_loses_nothing_and_the_next_export_mends_it(monkeypatch):
    export("old")
    for name in MINE:
        write(f"out/{name}", "mine")
    rename, count = Path.rename, itertools.count()

    def copy_and_rename(source, target):
        """The copy is what a kill at this moment would leave."""
        shutil.copytree(".", f"kill-{next(count)}", ignore=shutil.ignore_patterns("kill-*"))
        return rename(source, target)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "rename", copy_and_rename)
        export("new")
    kills = list(Path.cwd().glob("kill-*"))
    assert len(kills) > 1
    for folder in kills:
        monkeypatch.chdir(folder)
        assert len(contents(FILES)) <= 1
        assert not contents(["config.json"]) or all(Path("out", name).exists() for name in FILES)
        export("next")
        assert (contents(FILES), partials()) == ({"next"}, [])
        assert [Path("out", name).read_text() for name in MINE] == ["mine"] * len(MINE)
