"""The inputs from which fuzzing starts."""

from tests.fuzz import targets
from tests.support import DATA

FILES = [path.read_bytes() for path in sorted(DATA.glob("*/dot-arx/journal/*"))]
FILES.append(
    b"---\ntitle: A\nrevises: a\nrests_on: [b, c]\namends:\n  - d\nforbids: [e]\nsource: f.md\nkey: {g: h}\n---\n"
)
LINES = (DATA / "original/dot-arx/archive.jsonl").read_bytes().splitlines(keepends=True)
LINES += [b"[\n" + targets.WHOLE_LINE + b"]", b'{"id":"a","rests_on":["b"],"raw":"---\\nkey: \\ud83d\\n---\\n"}']
RECORDS = [
    targets.NEIGHBOUR.replace("Accepted", "Supersedes [1. Use a queue](0001-queue.md)").encode(),
    b"---\nstatus: superseded by ADR-0001\ndate: 3 March 2020\n---\n# ADR-2: Other\n\nText `a` <b>c</b>\n",
    b"# Other\n\n| Status | Date |\n|---|---|\n| Rejected | 01.02.2020 |\n\nAmends: ADR 1\n\n[1]: 0001-queue.md\n",
    b"# Log\n\n## ADR-1: One\n\n**Status:** Deprecated\n\n## ADR-2: Two\n\nStatus: Proposed, replaces ADR-1\n",
    b"# Log\n\n| # | Date | Scope | Decision | Why |\n|-|-|-|-|-|\n"
    b"| D1 | 2020-01-02 | a, b | ~~One~~ | `a|b` |\n|D2|||Replaces D1\n",
    b"# Log\n\n- 2020-01-02: **One.** Text\n  - Status: rejected\n- D2 (a): Two\n\n"
    b"## Decisions\n\n1. One two\n- Decision: a\n",
    b"# Log\n\n## Decision\n* [2020-01-02 03:04] One\n## Rationale\n* [2020-01-02 03:04] a\n"
    b"---\n[2020-01-03 03:04] - Two\n",
    b"2. Other\n========\n\n:Status: Accepted\n:Date: 2020-01-02\n\n.. note:: Replaces :doc:`0001-queue`\n",
    b"= 2. Other\n:status: Rejected\n\n== Decision\n\nSupersedes xref:0001-queue.md[the queue], <<a,b>>.\n",
    "# 2. 注文\n\n日付: 2020年1月2日\n\n## Statut\n\n- [x] Remplacé par ADR 1\n- [ ] ~~Accepté~~\n".encode(),
]
SEEDS = {
    "front_matter": FILES,
    "archive_lines": LINES,
    "journal": FILES + LINES,
    "query": [
        b'why postgres "managed postgresql" -redis type:decision,risk state:active scope:"a b" actor:human',
        b"since:2026-Q1 until:3m as-of:2026-03-01T10:00+02:00 -since:2w path:src/**/[a-z].py",
        b"is:doubt -is:fork status:accepted author:ann getUserById decision-2026-03-12-bf2b60 ADR-12",
    ],
    "jsonc": [
        b'// top\n{\n  /*a*/ "servers": {"other": {"args": ["//", 1,],}, /*b*/\n},\r\n "x": "\\"", }',
        b'{"a": 1, "servers": { // one\n "arx": {"command": "x"} /*c*/ , "b": []}}',
    ],
    "code": [
        b'"""a"""\nfrom . import (a, # b\n b as c)\nimport a.b; __import__("a")  # arx-allow aaaaaa: why',
        b"import {a} from 'a/b'; /* a */ x = /a/ + `${require('a')}` // a\nimport (\n b \"a\"\n)",
        b'use a::{self, b::{c as d, *}}; mod m { use super::a; } r#"a"#; a::b()',
        b'[project]\ndependencies = ["a>1"]\n[dependencies]\na = { package = "b" }',
        b'{"dependencies": {"a": "1"}, "cells": [{\n "cell_type": "raw",\n "source": [\n  "a\\n"\n ]}]}',
    ],
    "shell": [
        b"cd a && sudo -u b A=1 bash -c 'git push \"$(echo `a`)\"' 2>&1 | tee <(a) # b",
        b"sh <<-'E'\npip install -r a b==1\nE\nfind . -exec eval $'a' \\;",
    ],
    "pattern": [b"sk-[a-z]{2,}x?\nsk-ab", b"(?i)a\\.b|(c|d)e+\\x41$\nCeeA", b"[]a]b{0}c\\b\n]c"],
    "evidence": [
        b"---\nglobs: *.{a,b}, c/\n---\n# A\n## Don't\n- **NEVER** run `pip install`; use [uv](u).\n  1. Avoid `a()`",
        b"## Rules\nWhen in `a/`:\n- Never import `a` or `b`. <!-- c -->\n\n|a|b|\n|-|-|\n|No `x.y`|~~z~~|",
        b'Revert "fix(a): Cache it (#1)"\n\nThis reverts commit abcdef12.\nIt broke logins, because a.\n',
        b"Replace old with new\n\nWe decided so.\n\nDecision: Use a | b\n  c\nRuled-out: d because e\n",
    ],
    "included_copy": [
        b"---\nsource: a\nchecksum: b\n---\n"
        b"## a\n    ---\n    id: a\n    supersedes: decision-2026-01-01-aaaaaa\n    ---\n"
        b"# b/c\n## a\n    ---\n    id: decision-2026-01-01-aaaaaa\n    reversed_by: a\n    ---\n    Text",
        b"https://ann:p%40ss@host:80/a/@b.git?c#d",
    ],
    "record_text": RECORDS,
    "records": RECORDS,
}
