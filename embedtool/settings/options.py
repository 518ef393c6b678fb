"""Settings as dataclass fields. One declaration gives the range check, the flag and the TOML key.

Settings also know which of their values were given, and which have no effect beside the others.
"""

import difflib
import math
import os
import types
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import Field, InitVar, dataclass, field, fields, replace
from typing import Any, ClassVar, Self, TypeAlias, TypeVar, get_args, get_origin

from embedtool.errors import EmbedtoolError
from embedtool.io.progress import log

Idle: TypeAlias = tuple[object, str, Sequence[str]]  # if this holds, as the phrase says, these have no effect
SomeSettings = TypeVar("SomeSettings", bound="Settings")


def option(
    default: Any,
    help: str,
    *,
    low: float = 0,
    high: float = math.inf,
    choices: Any = None,
    incidental: bool = False,
    fitted: bool = False,
) -> Any:
    """An `incidental` setting says only how a job is run, so changing it outdates no stored work.

    A `fitted` one is chosen by its stage unless it is given, so giving even the default makes a difference.
    """
    kinds = {"incidental": incidental, "fitted": fitted}
    return field(
        default=default, metadata={"help": help, "low": low, "high": high, "choices": choices, **kinds}
    )


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def comma_separated(text: str) -> list[str]:
    """The names in `text`. A file whose own name holds a comma stays whole, also as NAME=FILE."""
    if any(os.path.isfile(path) for path in (text, text.partition("=")[2])):  # noqa: PTH113
        return [text]
    return [item for item in map(str.strip, text.split(",")) if item]


def value_type(setting: "Field[Any]") -> Any:
    """`int` for `int | None`, and `tuple` for `tuple[str, ...]`."""
    kind = get_args(setting.type)[0] if isinstance(setting.type, types.UnionType) else setting.type
    return get_origin(kind) or kind


def value_from_text(setting: "Field[Any]", text: str) -> Any:
    """A typed value. Text that spells none is returned as it is, for the settings to refuse."""
    kind, word = value_type(setting), text.lower()
    if setting.default is None and word == "none":
        return None
    if kind is bool:
        return {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}.get(
            word, text
        )
    try:
        return kind(text)
    except ValueError:
        return text


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Refuses a value of the wrong type or out of range as soon as it is made."""

    _PRESETS: ClassVar[dict[str, dict[str, Any]]] = {}
    # The values that nobody gave. It is no field, but `dataclasses.replace` hands it on to a copy.
    _implied: InitVar[Mapping[str, Any] | None] = None

    def __new__(cls, *, _implied: Mapping[str, Any] | None = None, **values: Any) -> Self:
        implied = {each.name: each.default for each in fields(cls) if each.name not in values}
        implied |= {name: value for name, value in (_implied or {}).items() if values.get(name) == value}
        settings = super().__new__(cls)
        object.__setattr__(settings, "_implied", implied)
        return settings

    @classmethod
    def from_preset(cls, name: str | None, **changes: Any) -> Self:
        """The settings of a preset, such as `paper`, or else the defaults, with `changes` on top."""
        if name is not None and name not in cls._PRESETS:
            raise EmbedtoolError(
                f"There is no preset {name!r}. Choose from: {', '.join(cls._PRESETS) or 'none'}."
            )
        preset = {key: value for key, value in cls._PRESETS.get(name or "", {}).items() if key not in changes}
        return cls(**preset, **changes, _implied=preset)

    def __post_init__(self, _implied: object) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if value is not None or setting.default is not None:
                object.__setattr__(self, setting.name, _checked(setting, value))
        self._check()

    def _check(self) -> None:
        """Refuse values that do not go together."""

    def _idle(self) -> list[Idle]:
        return []


def given(settings: Settings) -> dict[str, Any]:
    """The values that the caller named, even if they are the defaults."""
    implied = vars(settings)["_implied"]
    return {each.name: getattr(settings, each.name) for each in fields(settings) if each.name not in implied}


def with_defaults(settings: SomeSettings, **defaults: Any) -> SomeSettings:
    """A copy with other values for the settings that were not given."""
    changes = {name: value for name, value in defaults.items() if name not in given(settings)}
    return replace(settings, **changes, _implied=vars(settings)["_implied"] | changes)


def changed(settings: SomeSettings, changes: Mapping[str, Any]) -> SomeSettings:
    """A copy in which these keywords of a public function are given."""
    names = [each.name for each in fields(settings)]
    for name in changes.keys() - names:
        close = difflib.get_close_matches(name, names, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(names)}."
        raise EmbedtoolError(f"{name!r} is not a setting. {hint}")
    implied = {name: value for name, value in vars(settings)["_implied"].items() if name not in changes}
    return replace(settings, **changes, _implied=implied)


def left_open(settings: Settings) -> list[str]:
    """The fitted settings that neither the caller nor a preset has chosen."""
    return [
        each.name
        for each in fields(settings)
        if each.metadata["fitted"] and vars(settings)["_implied"].get(each.name) == each.default
    ]


def unasked(settings: SomeSettings, but: Container[str] = ()) -> SomeSettings:
    """An equal copy in which only fitted values count as given, so that nothing is warned of again."""
    kept = {each.name for each in fields(settings) if each.metadata["fitted"] or each.name in but}
    values = {name: value for name, value in given(settings).items() if name not in kept}
    return replace(settings, _implied=vars(settings)["_implied"] | values)


def _reasons(rules: Iterable[Idle]) -> dict[str, str]:
    return {name: phrase for holds, phrase, names in rules if holds for name in names}


def deciding(settings: Settings) -> dict[str, Any]:
    """The values on which a result depends."""
    idle = [*_reasons(settings._idle()), *left_open(settings)]
    names = (each.name for each in fields(settings) if not each.metadata["incidental"])
    return {name: getattr(settings, name) for name in names if name not in idle}


def warn_unused(*used: Settings, when: Sequence[Idle] = ()) -> None:
    """Warn of each given value that has an effect in none of `used`. `when` has the call's own rules."""
    reasons: dict[tuple[str, Any], list[str | None]] = {}
    for settings in used:
        idle = _reasons([*settings._idle(), *when])
        for name, value in given(settings).items():
            reasons.setdefault((name, value), []).append(idle.get(name))
    for (name, value), phrases in reasons.items():
        if all(phrases) and value not in (None, ()) and name != "seed":  # scripts give a seed to everything
            log.warning(f"{flag(f'no_{name}' if value is False else name)} has no effect {phrases[0]}.")


def _checked(setting: "Field[Any]", value: Any) -> Any:
    kind, name, limits = value_type(setting), flag(setting.name), setting.metadata
    value = _converted(value, kind)
    if type(value) is not kind or (kind is tuple and not all(isinstance(item, str) for item in value)):
        wanted = {int: "a whole number", float: "a number", bool: "true or false", tuple: "a list of names"}
        raise EmbedtoolError(f"{name} must be {wanted.get(kind, 'text')}, not {value!r}.")
    if kind in (int, float) and not (limits["low"] <= value <= limits["high"] and value != math.inf):
        high = "" if limits["high"] == math.inf else f" and at most {limits['high']:,}"
        raise EmbedtoolError(f"{name} must be at least {limits['low']}{high}, not {value}.")
    for item in value if kind is tuple else [value]:
        if limits["choices"] and item not in limits["choices"]:
            raise EmbedtoolError(f"{name} cannot be {item!r}. Choose from {', '.join(limits['choices'])}.")
    return value


def _converted(value: Any, kind: Any) -> Any:
    if hasattr(value, "item"):  # a NumPy scalar
        value = value.item()
    if kind is float and type(value) is int:
        return float(value)
    if isinstance(value, os.PathLike) and kind in (str, tuple):
        return os.fspath(value) if kind is str else (os.fspath(value),)
    if kind is tuple and isinstance(value, str):
        return tuple(comma_separated(value))
    if kind is tuple and isinstance(value, list | tuple):
        return tuple(_converted(item, str) for item in value)
    return value
