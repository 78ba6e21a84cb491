"""Applying the rules in force to a shell command. A hook does so for every command, so most are cleared by a glance."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from arx_engine.rules import Rule, RulesByFile, rules
from arx_engine.snapshot import Snapshot
from arx_engine.storage.root import path_inside
from arx_engine.text.globs import overlap_test
from arx_engine.workspace import Workspace

if TYPE_CHECKING:
    from arx_engine.check.findings import Finding


def check_command(workspace: Workspace, line: str, folder: str) -> list[Finding]:
    """`folder` is where the line begins, absolute or from the root."""
    # To know where its commands run, the line would have to be split. Any folder that it names will do.
    named = f"{folder} {line}"
    workspace.meet(one for one in workspace.nested() if posixpath.basename(one.rstrip("/")) in named)

    def answer(snapshot: Snapshot) -> list[Finding]:
        is_suspect = any(kind.may_refuse(line) for rule in rules(snapshot) for kind in rule.kinds.values())
        return list(dict.fromkeys(_refusals(workspace, snapshot, line, folder))) if is_suspect else []

    return workspace.read(answer)


def _refusals(workspace: Workspace, snapshot: Snapshot, line: str, start: str) -> Iterator[Finding]:
    from arx_engine.check.findings import breach
    from arx_engine.code.shell import commands
    from arx_engine.git.moves import followed_rules

    in_force = followed_rules(workspace, snapshot)
    by_file = RulesByFile(snapshot.top, in_force)
    suspects = [(rule, kind) for rule in in_force for kind in rule.kinds.values() if kind.may_refuse(line)]
    for command in commands(line):
        for rule, kind in suspects:
            if target := kind.refusal_of(command):
                inside = path_inside(snapshot.root, posixpath.join(start, os.path.expanduser(command.folder), target))
                place = inside and snapshot.homes.from_top(inside)
                if place and (by_file.applies(rule, place) or (target == "." and _is_above(by_file, rule, place))):
                    yield breach(rule, kind)


def _is_above(by_file: RulesByFile, rule: Rule, folder: str) -> bool:
    """Tell whether a folder holds some of a rule's paths, which a command that runs there may reach."""
    is_near = rule.entry.home.holds(folder) and overlap_test(rule.area.from_top().paths)(folder)
    return is_near and not by_file.is_lifted(rule, folder)
