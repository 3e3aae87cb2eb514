"""Reads and checks config.toml."""

import os
import shlex
import tomllib
from collections.abc import Collection
from typing import Any

from fzf_ai.agents.files import read_bytes
from fzf_ai.agents.registry import agents
from fzf_ai.config import CHOICES
from fzf_ai.errors import UserError, describe


def read_checked(path: str) -> dict[str, Any]:
    try:
        values = tomllib.loads(read_bytes(path).decode("utf-8-sig"))
        _check(values)
    except OSError as error:
        raise UserError(f"{path}: {describe(error)}") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path}: not UTF-8 at byte {error.start}; save it as UTF-8") from error
    except (ValueError, UserError, RecursionError) as error:
        raise UserError(f"{path}: {error}") from error
    return values


def _check(values: dict[str, Any]) -> None:
    _require_table("the file", values, [*CHOICES, "popup", "summary_command", "keys", "agents"])
    for name, choices in CHOICES.items():
        if values.get(name, choices[0]) not in choices:
            raise UserError(f"{name} is {values[name]!r}; choose from: {', '.join(choices)}")
    if not isinstance(values.get("popup", True), bool):
        raise UserError(f"popup is {values['popup']!r}; choose from: true, false")
    values["summary_command"] = _words("summary_command", values.get("summary_command", []))
    for action, key in _require_table("[keys]", values.get("keys", {})).items():
        if not isinstance(key, str):
            raise UserError(f'keys.{action} must be a key\'s name, such as "alt-x", or "" for none')
    for agent, table in _require_table("[agents]", values.get("agents", {}), agents()).items():
        for name, value in _require_table(f"[agents.{agent}]", table, ("command", "flags", "roots")).items():
            is_one_root = name == "roots" and isinstance(value, str)
            table[name] = [value] if is_one_root else _words(f"agents.{agent}.{name}", value)
        for root in table.get("roots", ()):
            if not os.path.isabs(root) and not root.startswith("~/"):
                raise UserError(f"agents.{agent}.roots has {root!r}; a root must start with / or ~/")


def _require_table(where: str, table: Any, names: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise UserError(f"{where} must be a table")
    for name in table:
        if names is not None and name not in names:
            raise UserError(f"unknown key {name!r} in {where}; choose from: {', '.join(names)}")
    return table


def _words(name: str, value: Any) -> list[str]:
    if isinstance(value, str):
        return shlex.split(value)
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        return value
    raise UserError(f"{name} must be a string or a list of strings")
