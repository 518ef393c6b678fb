"""Settings as dataclass fields. One declaration gives the range check, the flag and the TOML key."""

import math
import os
import types
from dataclasses import Field, dataclass, field, fields
from typing import Any, ClassVar, Self, get_args, get_origin

from embedtool.errors import EmbedtoolError


def option(
    default: Any,
    help: str,
    *,
    low: float = 0,
    high: float = math.inf,
    choices: Any = None,
    incidental: bool = False,
) -> Any:
    """An `incidental` setting says only how a job is run, so changing it outdates no stored work."""
    metadata = {"help": help, "low": low, "high": high, "choices": choices, "incidental": incidental}
    return field(default=default, metadata=metadata)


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

    @classmethod
    def from_preset(cls, name: str | None, **changes: Any) -> Self:
        """The settings of a preset, such as `paper`, or else the defaults, with `changes` on top."""
        if name is not None and name not in cls._PRESETS:
            raise EmbedtoolError(
                f"There is no preset {name!r}. Choose from: {', '.join(cls._PRESETS) or 'none'}."
            )
        return cls(**{**(cls._PRESETS[name] if name else {}), **changes})

    def _deciding(self) -> dict[str, Any]:
        return {
            each.name: getattr(self, each.name) for each in fields(self) if not each.metadata["incidental"]
        }

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if value is not None or setting.default is not None:
                object.__setattr__(self, setting.name, _checked(setting, value))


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
