"""Holding the repository to the journal: `arx check`, `arx changes`, `arx why`, and the answers for hooks.

`diff.py` asks git what changed, and `judge.py` collects findings from `files.py` and `entries.py`.
A kind of rule is declared in `arx_engine/kinds.py`, and applied by `RuleChecker` in `breaches.py`.
"""
