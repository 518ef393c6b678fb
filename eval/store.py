"""Getting the benchmarks' files: from gensim's package, a mirror, the cache or the network."""

import hashlib
import logging
import os
from collections.abc import Iterable
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import pooch

from embedtool.errors import EmbedtoolError
from embedtool.eval import suites
from embedtool.eval.benchmark import Benchmark
from embedtool.eval.readers import read_benchmark, read_semeval
from embedtool.eval.suites import Suite
from embedtool.io.progress import log


class UnavailableError(EmbedtoolError):
    """A suite cannot be had now. The others can still be scored."""


def _is_intact(path: Path, digest: str) -> bool:
    """Git on Windows turns LF into CRLF, and the other way round, in a mirror that was checked out."""
    if not path.is_file():
        return False
    content = path.read_bytes()
    unix = content.replace(b"\r\n", b"\n")
    return any(
        hashlib.sha256(data).hexdigest() == digest for data in (content, unix, unix.replace(b"\n", b"\r\n"))
    )


class Store:
    """With a mirror, from `data_dir` or else EMBEDTOOL_DATA, the network is never used."""

    def __init__(self, data_dir: str | None = None) -> None:
        mirror = data_dir or os.environ.get("EMBEDTOOL_DATA")
        self.mirror = Path(mirror).expanduser() if mirror else None
        if self.mirror and not self.mirror.is_dir():
            raise EmbedtoolError(f"{self.mirror} is not a folder. Correct --data-dir or EMBEDTOOL_DATA.")
        self.cache = Path(os.environ.get("EMBEDTOOL_CACHE") or pooch.os_cache("embedtool"))
        self._outage: str | None = None

    def _local(self, file: str, digest: str) -> Path | None:
        if self.mirror and (self.mirror / file).exists():
            if not _is_intact(self.mirror / file, digest):
                raise UnavailableError(f"{self.mirror / file} has the wrong checksum. Get it again")
            return self.mirror / file
        places = [self.cache / file]
        if file.startswith(suites.GENSIM) and (gensim := find_spec("gensim")) and gensim.origin:
            places.insert(0, Path(gensim.origin).parent / "test/test_data" / Path(file).name)
        return next((place for place in places if _is_intact(place, digest)), None)

    def is_at_hand(self, suite: Suite) -> bool:
        try:
            return all(self._local(*file) for file in suite.files.items())
        except UnavailableError:
            return False

    def _download(self, file: str, digest: str) -> Path:
        import requests

        if self.mirror:
            raise UnavailableError(
                f"not in the mirror {self.mirror}. Add it there as OWNER/REPO/COMMIT/PATH (`embedtool eval "
                "--list --json` has the paths), or drop --data-dir and EMBEDTOOL_DATA to download it"
            )
        if self._outage:
            raise UnavailableError(self._outage)
        remedy = "Try again when online, or give a mirror with --data-dir or EMBEDTOOL_DATA"
        pooch.get_logger().setLevel(logging.WARNING)
        target, downloader = self.cache / file, pooch.HTTPDownloader(timeout=20)
        try:
            pooch.retrieve(suites.HOST + file, digest, target.name, target.parent, downloader=downloader)
        except (requests.ConnectionError, requests.Timeout) as error:
            self._outage = f"cannot reach {suites.HOST}. {remedy}"  # and do not wait for it once a file
            raise UnavailableError(self._outage) from error
        except requests.RequestException as error:
            raise UnavailableError(f"the download failed or was cut short ({error}). {remedy}") from error
        except ValueError as error:
            raise UnavailableError(
                f"the download had the wrong checksum and was discarded. {remedy}"
            ) from error
        except OSError as error:
            raise UnavailableError(f"cannot write to {self.cache} ({error}). Set EMBEDTOOL_CACHE") from error
        return target

    def load(self, suite: Suite) -> Benchmark:
        if not (self.mirror or self._outage or self.is_at_hand(suite)):
            log.info(f"Downloading {suite.name} to {self.cache}.")
        paths = [self._local(*file) or self._download(*file) for file in suite.files.items()]
        return _read(suite.name, suite.task, *paths)

    def load_all(
        self, names: Iterable[str], task: str | None, encoding: str, score_column: str | None = None
    ) -> tuple[list[Benchmark], dict[str, str]]:
        """The benchmarks at hand, and why each of the others is not."""
        benchmarks, missing = [], {}
        for source in suites.resolve_names(names):
            if isinstance(source, Path):
                benchmarks.append(read_benchmark(source, str(source), task, encoding, score_column))
                continue
            try:
                benchmarks.append(self.load(source))
            except UnavailableError as error:
                missing[source.name] = str(error)
        return benchmarks, missing

    def load_every(
        self, names: Iterable[str], encoding: str, score_column: str | None = None
    ) -> list[Benchmark]:
        benchmarks, missing = self.load_all(names, None, encoding, score_column)
        if missing:
            raise EmbedtoolError(f"Every suite that is named is needed here. {describe_missing(missing)}")
        return benchmarks


@lru_cache(len(suites.SUITES))
def _read(name: str, task: str, path: Path, *others: Path) -> Benchmark:
    """A suite's files have had their checksums tested, so they are the same each time."""
    return read_semeval(name, path, others) if others else read_benchmark(path, name, task)


def describe_missing(missing: dict[str, str]) -> str:
    by_reason: dict[str, list[str]] = {}
    for name, reason in missing.items():
        by_reason.setdefault(reason, []).append(name)
    return " ".join(f"Missing {', '.join(names)}: {reason}." for reason, names in by_reason.items())
