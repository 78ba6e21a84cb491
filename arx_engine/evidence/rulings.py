"""Telling a ruling from a description or a build step, by its wording, and finding the rules that it plainly gives."""

import re
from collections.abc import Container, Iterator

from arx_engine.code.packages import Package
from arx_engine.evidence.wording import BECAUSE, any_of, has

FIRM = 52
"""From this weight on, a sentence is a ruling wherever it stands."""
FORBIDDING = 62

_CODE = r"`([^`]+)`"
_PROGRAM = any_of(
    """bash, bazel, brew, bun, bundle, bunx, cargo, cd, cmake, conda, curl, deno, docker, dotnet, eslint, gh, git, go,
    gofmt, golangci-lint, gradle, gradlew, helm, jest, just, kubectl, make, mise, mix, mvn, mypy, node, nox, npm, npx,
    pip3?, pipenv, pipx, pnpm, poetry, pre-commit, prek, prettier, pyright, pytest, python3?, rake, rm, ruff, rustup,
    sh, sudo, task, terraform, tox, tsc, turbo, uvx?, vitest, yarn"""
)
_IMPERATIVE = any_of(
    """add, annotate, apply, assert, bump, call, catch, check, choose, configure, convert, create, declare, default,
    define, delete, derive, document, emit, end, enforce, ensure, export, expose, extend, extract, follow, format, gate,
    give, go, group, guard, handle, implement, import, include, inject, isolate, keep, leave, let, limit, log, maintain,
    make, mark, match, minimi[sz]e, mock, model, move, name, normali[sz]e, omit, order, organi[sz]e, parse, pass, pin,
    place, prefix, preserve, propagate, provide, put, raise, register, rely, remove, replace, require, resolve, respect,
    return, reuse, route, scope, separate, set, sort, split, stick, store, target, throw, treat, update, use, validate,
    work, wrap, write"""
)
_CLAUSE = r"(?:^\W*+|[,:;(—–] *+| -+ |\b(?:and|but|so|then|please) )(?:you |we )?"
_NOT = any_of("never, do not, don't, must not, mustn't, must never, should not, shouldn't, should never")
# "Never mind" forbids nothing, and "never deletes" describes.
_NO_DEED = any_of("forget, worry, mind, hesitate, need, be afraid, cancel, have to, [a-z]+[^aisu ]s")

# Each kind of wording, the firmest first.
_FORBIDS = "|".join(
    (
        rf"{_CLAUSE}{_NOT} (?!{_NO_DEED})",
        any_of("must not, must never, should not, should never, shall not, is forbidden, are forbidden, is banned"),
        r"\b(?:is|are) (?:prohibited|not allowed)\b|^\W*(?:forbidden|banned|prohibited)\b",
        r"(?:^\W*|^[^.:]{1,40}: )no (?!need|longer|matter|one\b|.{0,40}\b(?:required|needed|necessary)\b)[\w`]",
        any_of("we decided, we have decided, we chose"),
    )
)
_OBLIGES = "|".join(
    (
        rf"{_CLAUSE}always \w|(?:^\W*|: )only \w",
        any_of("must, is required, are required, is mandatory, required for, required on, use only, exclusively"),
    )
)
_ADVISES = rf"{_CLAUSE}{any_of('prefer, avoid, favou?r')}|{any_of('should, is preferred, is discouraged')}"
_DIRECTS = (
    rf"(?:^\W*+|^[^.:]{{1,80}}: |^{any_of('when, if, for, in, before, after, where')}[^,]{{0,120}}, )"
    rf"{_IMPERATIVE} (?!{any_of('is, are, of, has, have, files are, file is')})"
)
_STATES = "|".join(
    (
        any_of("never, we use, we do not, we don't, go in, goes in, go next to, go under, belongs? in"),
        r"^\W*(?:all|every|new) .{0,60}?" + any_of("go, goes, uses?, needs?, requires?, belongs?, gets?"),
    )
)
_CONTRASTS = r"\binstead\b|\brather than\b|(?:[,;(—–]|\band|\bbut) *(?:not|never) |\bprefer\b.* (?:over|to) "
_WORDINGS = ((_FORBIDS, FORBIDDING), (_OBLIGES, 56), (_ADVISES, FIRM), (_DIRECTS, 46), (_STATES, 42), (_CONTRASTS, 38))

# What is no ruling.
_IS_A_STEP = "|".join(
    (
        rf"`(?:{_PROGRAM} |\./|[\w./-]+\.sh\b|[A-Z_]+=\S+ \w)[^`]*`",
        rf"(?:{_CLAUSE}|\b(?:always|must|should|first|to) )(?:re-?)?" + any_of("run, install, execute, launch, clone"),
        r"^\W*(?:always )?" + any_of("build, start, activate, copy, open"),
        any_of("installed, be running, is running, must pass, should pass, tests pass, must succeed"),
        r"\b(?:node(?:\.js)?|python|go|rust|java|jdk|docker) v?\d",
    )
)
_FOR_A_PURPOSE = r"^\W*(?:to|for|if|when) |`code` (?:for|to|if|when) "
_POINTS_ELSEWHERE = "|".join(
    (
        r"^\W*(?:always |please )?" + any_of("see, read, refer, consult, check out, look at, for more, for details"),
        r"\?\W*$|\bfollow (?:these|the following)\b",
    )
)
_DESCRIBES = r"^\W*`[^`]+`\W*[-–—:]|→|" + any_of(
    """is an?, is the, are the, contains?, provides?, handles?, lives?, located, holds?, implements?, defines?, runs?,
    supports?, uses, has, built, written"""
)

# What makes a ruling less worth keeping.
_OF_CONDUCT = any_of(
    """the user, approval, ask, asked, yourself, apologi*, respond, reply, conversation, summar*, assume, guess,
    in the context, AI, claude, PRs?, pull requests?, an issue, this file, this document, this guide"""
)
_VAGUE = any_of(
    """clean, clear, readable, simple, concise, focused, meaningful, descriptive, proper*, appropriate*, existing,
    best practices?, consistent, comprehensive, relevant, careful*, possible, when needed, attempt, try to"""
)
_LEANS_ON_MORE = "|".join(
    (
        r"^\W*(?:\w+\W+){0,7}?" + any_of("it, its, this, these, those, they, them, there, such, both, one"),
        r"^(?:so|that|otherwise|instead|if)\b|(?::|\binstead)\W*$|^`code`\W+[-–—:]|^(?!always)\w+[^s]s (?:the |`)",
        any_of("above, below, following, here"),
    )
)

# What gives a rule.
_NAME = rf"(?:`[^`]+`|{_PROGRAM})"
_BAN = rf"""(?ix)
    (?: {_NOT.replace(" ", "[ ]")} | \bforbidden | \bbanned | ^no | (?P<other>^use\s`[^`]+`,?\s(?:instead\sof|not)) )
    \W*? (?:ever\s)?
    (?: (?P<verb>run|use|import|call|depend\son|add|install) (?:\sthe)? )? \s*
    (?P<names> {_NAME} (?: (?:,?\s(?:or|and|nor)|,|\s?/) \s? {_NAME} )* )
    (?: \s(?:library|package|crate|module|command|anywhere|here) )*
    (?: \s(?:in|under|inside)\s(?:`[^`]+/[^`]*`|this\s\w+) )?
    (?= $ | \s?[.;:,(—–!] | \s(?:-+|because|since|as|instead)\s )  # And nothing that narrows it.
"""
_EXCEPTION = any_of(
    "unless, except*, allowed only, allowed in, only if, only when, only for, is fine, is ok, is allowed, is acceptable"
)
_ALSO_A_VERB = any_of("bundle, go, just, make, mix")
_ANYONE = rf"{_CLAUSE}(?:(?:new )?code |agents )? *$"
_CONDITION = any_of("when, if, for, in, on, while, during, before, after")
_PLACE = r"""(?ix)
    \b(?:in|under|inside|within|outside|edit|modify) (?:\s(?:the|any|of|files?|code|in|under))* \s
    (?: `[\w.@*-]*/[\w./@*-]*` (?:,?\s(?:and|or)\s|,\s)? )+
"""
_CALL = r"(\.?\w[\w.:]*!?\()\)?|(?!\d)\w+(?:\.|::)[\w.:]+(?<!\.md|\.py|\.[jt]s|\.rs|\.go)(?<!\.json|\.lock|\.toml)|\w+!"


def weight_of(sentence: str) -> int:
    """Say how firmly a sentence rules, or 0 if it does not."""
    words = _without_code(sentence)
    weight = next((weight for wording, weight in _WORDINGS if has(wording, words)), 0)
    if not weight or len(words.split()) < 2 or has(_POINTS_ELSEWHERE, words):
        return 0
    is_step = has(_IS_A_STEP, sentence)
    # "Use X" may be a hint, and "X, not Y" a description. Together they are a choice.
    if weight >= 46 and has(_CONTRASTS, words) and not (is_step and weight < FIRM and has(_FOR_A_PURPOSE, words)):
        return FORBIDDING + 2
    # How to build is no decision, but which tool never to build with is one.
    is_other = is_step or (weight < 46 and has(_DESCRIBES, sentence))
    return 0 if is_other and weight < FORBIDDING else weight


def forbids(sentence: str) -> bool:
    return has(_FORBIDS, _without_code(sentence))


def merit(sentence: str, whole: str) -> int:
    """Say what else speaks for or against keeping a ruling, given the `whole` of its paragraph."""
    words = _without_code(sentence)
    against = 12 * has(_OF_CONDUCT, words) + 8 * has(_VAGUE, words) + 12 * leans_on_more(sentence)
    return 4 * ("`" in sentence) + 4 * has(BECAUSE, whole) - against


def leans_on_more(sentence: str) -> bool:
    """Tell whether a sentence needs another beside it to be understood."""
    return has(_LEANS_ON_MORE, re.sub(r"(?i)\bthis (?:repo\w*|project|package|codebase)", "", _without_code(sentence)))


def may_be_a_convention(sentence: str) -> bool:
    """Tell whether a plain statement could be a ruling, if it stands among others."""
    is_other = any(has(pattern, sentence) for pattern in (_DESCRIBES, _POINTS_ELSEWHERE, _IS_A_STEP))
    return not is_other and len(_without_code(sentence).split()) >= 4


def _without_code(sentence: str) -> str:
    return re.sub(_CODE, "`code`", sentence)


def named_places(sentence: str) -> list[str]:
    """Return the paths in which a prohibition holds, as in "Never log in `till/`", and after `!` those it excepts."""
    clause = re.split(r"[;:—–]| - |\. ", sentence + " ")[0]
    if not forbids(clause):
        return []
    exception = re.search(
        any_of("except, outside, other than, but, unless, (?<!not )allowed, fine, ok"), clause, re.IGNORECASE
    )
    return [
        "!" * bool(exception and exception.start() <= places.start()) + place
        for places in re.finditer(_PLACE, clause)
        for place in re.findall(_CODE, places[0])
    ]


def plain_rules(sentence: str, whole: str, packages: Container[str]) -> Iterator[str]:
    """Yield the rules of a sentence that forbids something outright. `packages` are the project's dependencies."""
    if has(_EXCEPTION, _without_code(whole)):
        return
    # "Never use `requests`; use `httpx`" is about packages if the project depends on one of them.
    names = re.findall(r"(?i)(?:`|\buse )([\w@/.-]*\w)", whole)
    is_of_packages = has(any_of("librar*, packages?, crates?, dependenc*"), _without_code(sentence)) or any(
        Package(name, "").identity in packages for name in names
    )
    for ban in re.finditer(_BAN, sentence):
        before = _without_code(re.sub(_PLACE, "", sentence[: ban.start()]))
        # "Handlers must not call it" leaves other code free to.
        is_for_all = has(_ANYONE, before) or not has("^must|^should", ban[0])
        if is_for_all and not has(_CONDITION, before):
            listed = re.findall(rf"{_CODE}|({_PROGRAM})", ban["names"])
            listed = [name for name in listed if ban["verb"] or not has(_ALSO_A_VERB, name[1])]
            rules = (_rule((ban["verb"] or "").lower(), "".join(name).strip(), is_of_packages) for name in listed)
            # To prefer one call or command to another forbids nothing, but of two packages one is to go.
            yield from (rule for rule in rules if rule and (not ban["other"] or rule.startswith("no-import")))


def _rule(verb: str, name: str, is_of_packages: bool) -> str | None:
    if verb == "run" or (verb in ("use", "call", "") and re.match(rf"{_PROGRAM}(?: |$)", name)):
        return None if re.search(r"[<>*…]|\.\.\.", name) else f"no-command {name}"
    is_a_function = re.fullmatch(r"[a-z]+[A-Z]\w*", name)
    if (verb in ("import", "depend on") and not is_a_function) or (
        is_of_packages and re.fullmatch(r"@?[a-z][a-z\d_/-]+", name)
    ):
        return f"no-import {name}"
    call = re.fullmatch(_CALL, name) if verb in ("use", "call", "") else None
    return f"forbids {call[1] or name}" if call else None
