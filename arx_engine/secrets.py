"""Credentials: recognising them, keeping them out of a write, and finding those that got in.

A false alarm costs more than a miss, so only well-known shapes count.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from arx_engine.entry import Entry
from arx_engine.errors import SecretError
from arx_engine.fields import PERSON, is_person
from arx_engine.problem import Problem
from arx_engine.record import Record

REDACTED = "[redacted]"
ALLOWED = "allow_secret"
"""The key with which an entry remembers that a person let it hold one."""


class Secret(NamedTuple):
    kind: str
    value: str
    start: int


class _Shape(NamedTuple):
    kind: str
    marks: str
    """A text that has none of these words is spared the pattern."""
    pattern: str


# A key's lines may be indented, quoted, commented out, in a diff, or joined as in JSON or HTML.
_KEY_GAP = r"""(?:[\s>"'|#*+,]|//|(?<=\n)-(?!----[A-Z])|<br ?/?>|\\++[nr])*+"""
_KEY = (
    rf"-----BEGIN[ A-Z0-9]{{0,20}} PRIVATE KEY(?: BLOCK)?-----(?:{_KEY_GAP}[A-Z][\w-]{{2,20}}: .{{0,100}}){{0,5}}+"
    rf"{_KEY_GAP}(?P<value>[A-Za-z0-9+/]{{32,}}+=*)(?:{_KEY_GAP}[A-Za-z0-9+/=]{{32,}}+)*+"
    rf"(?:(?:{_KEY_GAP}[A-Za-z0-9+/=.…]++){{0,3}}{_KEY_GAP}-----END[ A-Z0-9]{{0,40}}-----)?"
)
_SHAPES = (
    _Shape("a private key", "PRIVATE", _KEY),
    _Shape("a private key", "AGE-SECRET-KEY-", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    _Shape("an AWS access key", "AKIA ASIA", r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _Shape("an Azure storage key", "AccountKey=", r"(?<=AccountKey=)[A-Za-z0-9+/]{86}=="),
    _Shape("a GitHub token", "ghp gho ghu ghs ghr github_pat_", r"gh[pousr]\\?_[A-Za-z0-9]{36,}|github_pat_\w{50,}"),
    _Shape("a GitLab token", "glpat- glptt- glrt- gldt-", r"gl(?:pat|ptt|rt|dt)-[\w-]{20,}"),
    _Shape("a Google key", "AIza GOCSPX- ya29.", r"AIza[\w-]{35,}|GOCSPX-[\w-]{28,}|ya29\.[\w-]{50,}"),
    _Shape("a Slack token", "xox xapp-", r"(?:xox[abeprs]|xapp)-\d+-[A-Za-z0-9-]{16,}"),
    _Shape("a Slack webhook", "hooks.slack.com", r"(?<=hooks\.slack\.com/services/)T\w{7,20}/B\w{7,20}/\w{20,}"),
    _Shape("a Stripe key", "k_live_ k_test_ whsec_", r"(?:[sr]k_live|[sr]k_test|whsec)_[A-Za-z0-9]{20,}"),
    _Shape("an Anthropic key", "sk-ant-", r"sk-ant-[\w-]{32,}"),
    _Shape("an OpenAI key", "sk-", r"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{32,}|[A-Za-z0-9]{32,})"),
    _Shape("an npm token", "npm_", r"npm_[A-Za-z0-9]{36,}"),
    _Shape("a PyPI token", "pypi-Ag", r"pypi-Ag[\w-]{50,}"),
    _Shape("a Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{34,}"),
    _Shape("a SendGrid key", "SG.", r"SG\.[\w-]{22}\.[\w-]{43}"),
    _Shape("a DigitalOcean token", "_v1_", r"do[opr]_v1_[a-f0-9]{64}"),
    _Shape("a Docker token", "dckr_pat_", r"dckr_pat_[\w-]{27,}"),
    _Shape("a Shopify token", "shpat_ shpss_", r"shp(?:at|ss)_[a-f0-9]{32}"),
    _Shape("a Vault token", "hvs.", r"hvs\.[\w-]{24,}"),
    _Shape("a JSON web token", ".eyJ", r"(?<![\w-])eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}"),
)
_AWS_SECRET = r"(?i)(?:secret[_ ]?access|aws[_ ]secret)[_ ]?key\W{1,6}(?P<value>[A-Za-z0-9+/]{40})(?![A-Za-z0-9+/])"
_HOST = r"(?P<host>[\w\[][\w.:\[\]-]{0,200}+)"
_PASSWORDS = (
    # People paste a password as it is, with any "/" or "@" that it has.
    r"""://(?P<user>[\w.%+~$!-]{0,100}+):(?P<password>[^\s"'`|@]{1,200}+(?:@[^\s"'`|@/,;]{1,99}+(?=@)){0,3})@"""
    + _HOST,
    r"""(?i)://(?P<user>)(?:[^\s/@]{1,200}+@)?"""
    + _HOST
    + r"""[^\s"'`]{0,300}?[?&;](?:password|passwd|pwd)=(?P<password>[^\s"'`&;#]{0,200}[^\s"'`&;#.,)])""",
)
# The last is no host, but the digest of a container image.
_LOCAL = (
    r"(?i)(?:(?:[\w.-]+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\]|host\.docker\.internal|sha256)(?![\w-]|\.\w)"
)
# The last is the subject of the sample token that explanations of JSON web tokens use.
_PLACEHOLDER = r"(?i)x{5}|0{10}|example|placeholder|your|redacted|dummy|change_?me|(.)\1{15}|eyJzdWIiOiIxMjM0NTY3ODkw"
_PLACEHOLDER_PASSWORD = (
    r".{0,3}|.*(?:<.*>|\{.*\}).*|[\[(%].*[\])%]s?|\\?\$(?:[A-Z_][A-Z\d_]*|[a-z_]+|\(.*\))|[*.…•xX_-]+"
    r"|_*[A-Z][A-Z\d]*(?:_[A-Z\d]+)+_*|true|false|null|none"
    r"|\d{1,5}[/?,;)\]].*"  # That was a port.
    r"|(?i:(?:(?:my|the|a|an|db|user|some|test|app|api|access|secret|real)[-_]?)*"
    r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|test|x-oauth-basic)(?:[-_]?here)?)"
)


def secrets_in(text: str) -> list[Secret]:
    """Return each credential in a text, in order."""
    found: list[Secret] = []
    for secret in sorted((*_tokens(text), *_passwords(text)), key=lambda secret: secret.start):
        if not found or secret.start >= found[-1].start + len(found[-1].value):
            found.append(secret)
    return found


def without_secrets(text: str) -> str:
    parts: list[str] = []
    end = 0
    for secret in secrets_in(text):
        parts += text[end : secret.start], REDACTED
        end = secret.start + len(secret.value)
    return "".join(parts) + text[end:]


def _tokens(text: str) -> Iterator[Secret]:
    for kind, marks, pattern in _SHAPES:
        if any(mark in text for mark in marks.split()):
            for found in re.finditer(rf"(?a)(?:(?<![A-Za-z0-9])|(?<=\\n)|(?<=%3D))(?:{pattern})", text):
                if not _is_placeholder(found.groupdict().get("value") or found[0]):
                    yield Secret(kind, found[0], found.start())
    if "ecret" in text or "ECRET" in text:
        for found in re.finditer(_AWS_SECRET, text):
            if not _is_placeholder(found["value"]):
                yield Secret("an AWS secret key", found["value"], found.start("value"))


def _is_placeholder(token: str) -> bool:
    # "sk-ant-is-the-prefix-of-every-such-key" is words.
    is_words = re.fullmatch(r"(?:[a-z]{1,12}[-_.]){3,}[a-z]*", token)
    return bool(is_words or re.search(_PLACEHOLDER, token[:200]))


def _passwords(text: str) -> Iterator[Secret]:
    for pattern in _PASSWORDS if "://" in text else ():
        for url in re.finditer(pattern, text):
            password = url["password"]
            is_placeholder = re.fullmatch(_PLACEHOLDER_PASSWORD, password) or re.search(_PLACEHOLDER, password)
            if not (is_placeholder or password == url["user"] or re.match(_LOCAL, url["host"])):
                yield Secret("a password in a URL", password, url.start("password"))


# In the journal


def refuse_secrets(texts: Iterable[str], actor: str, *, allowed: bool, old: Iterable[str] = ()) -> None:
    """Raise for a credential in `texts` that `old` does not hold already, unless a person has `allowed` it."""
    if allowed and is_person(actor):
        return
    known = {secret.value for text in old for secret in secrets_in(text)}
    for secret in (secret for text in (*texts, actor) for secret in secrets_in(text) if secret.value not in known):
        way = "If it is no secret, pass --allow-secret" if is_person(actor) else "Only a person can allow it"
        raise SecretError(secret.kind, way)


def with_allowance(draft: Record, *, allowed: bool) -> Record:
    """Mark a draft for as long as it holds a credential that a person has allowed."""
    if not (draft.extra_text(ALLOWED) or (allowed and is_person(draft.actor))):
        return draft
    extra = {key: value for key, value in draft.extra.items() if key != ALLOWED}
    if any(map(secrets_in, draft.texts())):
        extra[ALLOWED] = "true"
    return draft.having(extra=extra)


def stored_secrets(entries: Iterable[Entry]) -> Iterator[tuple[Entry, Secret, Problem]]:
    """Yield the first credential in each copy of these entries that no person has allowed."""
    fix = "revoke it and remove it with `arx redact -`; if it is no secret, revise the entry with --allow-secret"
    for entry in entries:
        for copy in entry.copies:
            found = (secret for secret in secrets_in("\n\n".join(copy.texts())) if not _is_allowed(secret, entry))
            if secret := next(found, None):
                yield entry, secret, copy.problem("error", "secret", f"it holds {secret.kind}", fix)


def _is_allowed(secret: Secret, entry: Entry) -> bool:
    by_people = (version.record for version in entry.versions if version.actor == PERSON)
    allowing = (record for record in by_people if (record.extra_text(ALLOWED) or "").lower() == "true")
    return any(secret.value in text for record in allowing for text in record.texts())
