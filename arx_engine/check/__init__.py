"""Holding the repository to the journal: `arx check`, `arx changes`, `arx why`, and the answers for hooks.

`check.py` asks git what changed and hands that to `report.py`, which collects findings from `files.py` and
`entries.py`. `lines.py` matches rules against text. What a rule is, and where it applies, is in `arx_engine/rules.py`.
"""
