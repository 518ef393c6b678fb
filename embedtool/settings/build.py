"""The settings of a whole build, from Python, flags or a TOML file."""

import difflib
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self, get_type_hints

from embedtool.errors import EmbedtoolError, quoted
from embedtool.io.files import PathLike, read_blocks
from embedtool.settings import options
from embedtool.settings.options import Settings, option
from embedtool.settings.stages import (
    FORMATS,
    BlendSettings,
    EvalSettings,
    ParseSettings,
    SemGCNSettings,
    SynGCNSettings,
    TextVectorSettings,
    Word2VecSettings,
)


@dataclass(frozen=True, kw_only=True)
class OutputSettings(Settings):
    suite: tuple[str, ...] = option((), "suites or files to score on (default: the English suites at hand)")
    output: str | None = option(None, "file of the last stage's vectors (default: vectors.vec in the run)")
    format: str | None = option(
        None, "its format (default: by the suffix, or else word2vec)", choices=FORMATS
    )
    report: str | None = option(None, "file of the report (default: report.html in the run)")


# Several models have these, with values that do not carry over. Outside a section they are word2vec's.
PER_MODEL = ("epochs", "negative", "sample", "learning_rate", "loss", "engine")


def sections_of(name: str) -> list[str]:
    """The sections that a setting given outside any section applies to."""
    if name in PER_MODEL:
        return ["word2vec"]
    # Benchmarks are matched without case whatever the vectors have.
    return [s for s, names in _NAMES.items() if name in names and (s, name) != ("eval", "keep_case")]


@dataclass(frozen=True, kw_only=True)
class BuildSettings:
    parse: ParseSettings = field(default_factory=ParseSettings)
    word2vec: Word2VecSettings = field(default_factory=Word2VecSettings)
    syngcn: SynGCNSettings = field(default_factory=SynGCNSettings)
    blend: BlendSettings = field(default_factory=BlendSettings)
    semgcn: SemGCNSettings = field(default_factory=SemGCNSettings)
    texts: TextVectorSettings = field(default_factory=TextVectorSettings)
    eval: EvalSettings = field(default_factory=EvalSettings)
    export: OutputSettings = field(default_factory=OutputSettings)

    @classmethod
    def from_config(cls, path: PathLike | None = None, **changes: Any) -> Self:
        """A TOML file's settings with `changes` on top, such as `seed=2` or `syngcn={"epochs": 3}`."""
        layers = [_by_section(changes)]
        if path is not None:
            text = "".join(block for _, block in read_blocks(Path(path), changes.get("encoding", "utf-8")))
            try:
                layers.insert(0, _by_section(tomllib.loads(text)))
                cls._from_layers(layers[:1])
            except tomllib.TOMLDecodeError as error:
                raise EmbedtoolError(
                    f'{path} is not TOML: {error}. A line is like parser = "spacy".'
                ) from error
            except EmbedtoolError as error:
                raise EmbedtoolError(f"{path}: {error}") from error
        return cls._from_layers(layers)

    def changed(self, **changes: Any) -> Self:
        """With `changes` on top, spelt as for `from_config`."""
        sections = _by_section(changes)
        return type(self)(
            **{name: options.changed(each, sections[name]) for name, each in vars(self).items()}
        )

    @classmethod
    def _from_layers(cls, layers: list[dict[str, dict[str, Any]]]) -> Self:
        sections: dict[str, Any] = {}
        for section, kind in SECTIONS.items():
            values = {name: value for layer in layers for name, value in layer[section].items()}
            sections[section] = kind.from_preset(values.pop("preset", None), **values)
        return cls(**sections)


SECTIONS: dict[str, type[Settings]] = get_type_hints(BuildSettings)
_NAMES = {section: [setting.name for setting in fields(kind)] for section, kind in SECTIONS.items()}


def _by_section(values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    sections: dict[str, dict[str, Any]] = {section: {} for section in SECTIONS}
    for key, value in sorted(values.items(), key=lambda item: isinstance(item[1], Mapping)):
        if isinstance(value, Mapping):
            _known(key, list(SECTIONS), "section")
            for inner, inner_value in value.items():
                name = _known(
                    inner,
                    [*_NAMES[key], "preset", *["suite", "report"] * (key == "eval")],
                    f"setting in [{key}]",
                )
                sections["export" if name in _NAMES["export"] else key][name] = inner_value
        else:
            name = _known(key, ["preset", *(name for names in _NAMES.values() for name in names)], "setting")
            for section in _with_preset(value) if name == "preset" else sections_of(name):
                sections[section][name] = value
    return sections


def _with_preset(name: object) -> list[str]:
    presets = [preset for kind in SECTIONS.values() for preset in kind._PRESETS]
    known = name is not None and _known(str(name), presets, "preset")
    return [section for section, kind in SECTIONS.items() if known in kind._PRESETS]


def _known(key: str, names: list[str], what: str) -> str:
    name = key.replace("-", "_")
    if name not in names:
        close = difflib.get_close_matches(name, names, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(dict.fromkeys(names))}."
        raise EmbedtoolError(f"{quoted(key)} is not a {what}. {hint}")
    return name
