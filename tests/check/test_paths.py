"""Which files a path governs."""

import unicodedata
from fnmatch import fnmatchcase

from hypothesis import given
from hypothesis import strategies as st

from arx_engine.text.globs import Patterns, specificity

NAMES = ["src", "a.py", "b.ts", "[id]", "i", "é", "]"]
GLOBS = ["*", "**", "*.py", "?", "[a-c].*", "[]]", "[!s]*", "s*c", "["]
PADDING = [f"*.x{number}" for number in range(30)]


def paths_of(steps):
    return st.lists(st.sampled_from(steps), min_size=1, max_size=4).map("/".join)


def governs(pattern, file):
    def matches(steps, names):
        if not steps:
            return True
        if steps[0] == "**":
            return any(matches(steps[1:], names[at:]) for at in range(len(names) + 1))
        return (
            bool(names) and (names[0] == steps[0] or fnmatchcase(names[0], steps[0])) and matches(steps[1:], names[1:])
        )

    is_lone_glob = "/" not in pattern and not set("*?[").isdisjoint(pattern)
    return matches((f"**/{pattern}" if is_lone_glob else pattern).split("/"), file.split("/"))


@given(st.lists(paths_of(NAMES), max_size=8), st.lists(paths_of(NAMES + GLOBS), max_size=8), st.booleans())
def test_the_tree_agrees_with_matching_each_pattern(files, patterns, padded):
    tree = Patterns(patterns + PADDING * padded)
    for file in files:
        assert set(tree.governing(file)) == {pattern for pattern in patterns if governs(pattern, file)}


@given(st.lists(paths_of(NAMES), max_size=12), paths_of(NAMES[:3] + GLOBS), paths_of(NAMES[:3] + GLOBS))
def test_what_covers_a_pattern_governs_its_files(files, one, other):
    assert Patterns([one]).cover(one)
    if Patterns([one]).cover(other):
        assert all(governs(one, file) for file in files if governs(other, file))


def test_either_spelling_of_an_accent_matches_the_other():
    spellings = [unicodedata.normalize(form, "src/café.py") for form in ("NFC", "NFD")]
    for file in spellings:
        assert set(Patterns([*spellings, "src/caf?.py", "src/cafe.py"]).governing(file)) == {*spellings, "src/caf?.py"}
        assert all(specificity(pattern, file) == (True, 2, 0) for pattern in spellings)


def test_brackets_are_a_name_or_a_choice():
    files = ["app/[id]/page.tsx", "app/i/page.tsx", "app/x/page.tsx"]
    assert list(filter(Patterns(["app/[id]/*.tsx"]).govern, files)) == files[:2]
