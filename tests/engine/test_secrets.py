"""Credentials are refused, found and taken out. Each is put together here, so that this file holds none."""

import itertools
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from arx_engine import InvalidInputError, Journal, ProtectedError, SecretError, drafts_folder
from arx_engine.secrets import secrets_in, without_secrets
from tests.importing.records import nygard, write_records
from tests.mcp_server.wire import Wire
from tests.support import archive_lines, arx, commit, git, stored_bytes, write_entry

RANDOM = "q7Zr2LmK9vBd4TfH8sNc1WyJ5gPa3EuX6oRiD0kM"
TOKEN, OTHER = f"ghp_{RANDOM[:36]}", f"glpat-{RANDOM[10:30]}"
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
KEY = f"{BEGIN}\n{RANDOM}{RANDOM[:24]}\n{RANDOM[::-1]}\nAb3=\n{END}"
ID = "decision-2026-01-01-aaaaaa"


@pytest.mark.parametrize(
    ("kind", "secret", "around"),
    [
        ("a GitHub token", TOKEN, "GH_TOKEN={}"),
        ("a GitHub token", TOKEN, "https://ada:{}@github.com/a/b"),
        ("a GitHub token", f"github_pat_{RANDOM[:22]}_{RANDOM}", "`{}`"),
        ("an AWS access key", "AKIA" + RANDOM[:16].upper(), "鍵は{}です"),
        ("an AWS secret key", RANDOM, "aws_secret_access_key = {}"),
        ("an OpenAI key", f"sk-proj-{RANDOM}", "'{}'"),
        ("an Anthropic key", f"sk-ant-api03-{RANDOM}", "{}."),
        ("a Slack token", f"xoxb-2048-4096-{RANDOM[:24]}", "{}"),
        ("a Stripe key", f"sk_live_{RANDOM[:24]}", "{}"),
        ("a Google key", f"AIza{RANDOM[:35]}", "?key={}&a=b"),
        ("a private key", KEY, "```\n{}\n```"),
        ("a private key", KEY.replace("\n", "\\n"), '"private_key": "{}\\n"'),
        ("a private key", KEY.replace("\n", "\n> "), "> {}"),
        ("a private key", f"{BEGIN}\n{RANDOM}", "{}\n\nThe rest is cut."),
        ("a password in a URL", "Tr0ub4dor", "postgres://app:{}@db.example.com:5432/shop"),
        ("a private key", KEY.replace("\n", "\n# "), "# {}"),
        ("a private key", KEY.replace("\n", '\\n" +\n"'), '"{}"'),
        ("a private key", KEY.replace("\n", "\n-"), "-{}"),
        ("a password in a URL", "Xk9/fj2+Lq", "postgres://app:{}@db.internal/a?by=ada@x.io"),
        ("a password in a URL", "p@ss#1!x", "amqp://:{}@10.0.0.7"),
        ("a password in a URL", "hunter2", "redis://app:{}@localhost.evil.net"),
        ("a password in a URL", "hunter2", "jdbc:mysql://db.internal/shop?user=a&password={}&ssl=1"),
    ],
)
def test_what_is_plainly_a_credential(kind, secret, around):
    assert [one.kind for one in secrets_in(around.format(secret))] == [kind]
    assert without_secrets(around.format(secret)) == around.format("[redacted]")
    assert not secrets_in(around.format("[redacted]"))


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 3f2a9c41d07be5586a1c0d9e4b7f23a8c6e5d410, id 123e4567-e89b-12d3-a456-426614174000",
        f"sha512-{RANDOM}{RANDOM}== and {ID}",
        "AKIA" + "IOSFODNN7EXAMPLE, ghp_" + "x" * 36 + ", sk-ant-api03-" + "your-key-goes-here-and-nowhere-else",
        "task-" + RANDOM + " and risk-assessment-for-the-payment-provider-change",
        f"{BEGIN}\n...\n{END}",
        f"Keys begin with {BEGIN} and are kept in the vault.",
        "postgres://app:hunter2@localhost:5432/a, redis://:hunter2@127.0.0.1 and http://a:hunter2@[::1]/",
        "postgres://user:password@host/db mysql://root:${DB_PASS}@db https://a:<token>@x.io https://a:****@x.io",
        "postgres://postgres:postgres@db/a https://x:$TOKEN@x.io https://oauth2:{{ secrets.T }}@x.io ftp://a:YOUR_PW@x",
        "docker://alpine:3.19@sha256:4bcff639 |https://x.io:3000|ops@x.io| [https://a.io](mailto:b@a.io)",
        "a://b:$S3_PASS@c a://[b[:password]@][c] a://b:#{pw}@c a://b:%(pw)s@c a://b:__DB_PW__@c a://c?password=true",
        "ssh://git@github.com:22/a.git https://x.io:8080/@ada https://x.io:8080?to=ada@x.io https://x.io/?password=",
    ],
)
def test_what_only_looks_like_one(text):
    assert secrets_in(text) == []


def test_every_write_refuses_one_and_never_echoes_it(journal, project):
    old, risk = journal.add("decision", "Old"), journal.add("risk", "Risk")
    proposal = journal.add("proposal", "Perhaps")
    before = stored_bytes(project)
    for write in (
        lambda: journal.add("decision", TOKEN),
        lambda: journal.add("decision", "T", scope=TOKEN),
        lambda: journal.add("decision", "T", forbids=KEY),
        lambda: journal.add("decision", "T", body=TOKEN, rests_on=old.id),
        lambda: journal.add("decision", "T", body=TOKEN, actor="system", allow_secret=True),
        lambda: journal.revise(old.id, body=TOKEN),
        lambda: journal.supersede(old.id, TOKEN),
        lambda: journal.reverse(old.id, TOKEN),
        lambda: journal.reject(proposal.id, "No", body=TOKEN),
        lambda: journal.resolve(risk.id, body=TOKEN),
        lambda: journal.set_checkpoint("task", note=TOKEN),
    ):
        with pytest.raises(SecretError, match=r"a GitHub token|a private key") as refusal:
            write()
        assert RANDOM[:10] not in str(refusal.value)
    with Wire(project) as server:
        assert "a GitHub token" in server.error("arx_add", type="decision", message="T", body=TOKEN)
        assert "allow_secret" in server.error("arx_add", type="decision", message="T", allow_secret=True)
    assert stored_bytes(project) == before


def problems(journal):
    return [(one.kind, one.id) for one in journal.doctor().problems]


def test_a_person_can_allow_one_and_the_entry_remembers(journal, project):
    id = arx(project, "add", "decision", "Test key", "--body", TOKEN, "--allow-secret").stdout.split()[-1]
    later = journal.revise(journal.confirm(id, actor="system").id, body=f"{TOKEN} again", actor="system")
    with pytest.raises(SecretError):
        journal.revise(later.id, body=OTHER, actor="system")
    journal.compact(0)
    assert problems(journal) == [] and not journal.check(all=True).failed()
    assert journal.revise(later.id, body="Gone").extra == {}


def test_one_that_was_typed_by_hand_is_found_and_does_not_block_other_writes(journal, project):
    git(project, "init", "-q")
    journal.init()
    write_entry(project, ID, title=f"Use {TOKEN}", paths=".")
    (project / "a.js").touch()
    for format in ("--format=text", "--format=markdown", "--format=github", "--json"):
        printed = arx(project, "check", format, status=1).stdout
        assert "a GitHub token" in printed and RANDOM[:10] not in printed
    assert problems(journal) == [("secret", ID)]
    commit(project)
    tombstone = journal.reverse(journal.confirm(ID).id)
    assert tombstone.title == "Reversed: Use [redacted]"
    assert not journal.check().findings and journal.check(all=True).failed()


def test_a_person_can_allow_one_that_is_there_already(journal, project):
    journal.init()
    write_entry(project, ID, TOKEN)
    journal.revise(ID, allow_secret=True)
    assert problems(journal) == []


def test_the_import_leaves_one_out_and_says_so(journal, project):
    git(project, "init", "-q")
    write_records(project, {"1-ci.md": nygard("CI", more=f"{TOKEN}\n\n{KEY}")})
    assert "a GitHub token and a private key" in arx(project, "import", "docs/adr").stderr
    assert journal.get("adr-1").body.endswith("[redacted]\n\n[redacted]") and not holding(project, RANDOM[:10])
    assert not journal.import_adrs().imported and not journal.check().findings


def holding(project, text):
    files = [*(project / ".arx").rglob("*"), *drafts_folder().glob("*")]
    spellings = [text.encode(encoding) for encoding in ("utf-8", "utf-16-le")]
    return sorted(path.name for path in files if path.is_file() and any(one in path.read_bytes() for one in spellings))


# The word is spelt alike in every format. Digits would also turn up by chance, in an id or a file's stamp.
WORD = "xyzzy"
SAID = f'Zoë\'s "pass" {WORD}'


@pytest.fixture
def spread(journal, project):
    """The text is in every place that arx keeps one."""
    first = journal.add("decision", f"{SAID} opens it", body=f"Say {SAID}.", forbids="moment")
    write_entry(project, ID, SAID, title="Typed", team="ops", date="2020-01-01")
    journal.supersede(ID, "Next", body=SAID * 30)
    journal.revise(first.id, f"Use: {SAID}")
    journal.compact(0)
    saved = f"---\r\n# Kept\r\ntitle: >\r\n  {SAID}\r\ntype: risk\r\n---\r\n{SAID}\r\n"
    for number, encoding in enumerate(("utf-16", "cp1252")):
        (project / f".arx/journal/risk-2026-01-01-00000{number}.md").write_bytes(saved.encode(encoding))
    (project / f".arx/journal/{ID}.md~").write_bytes(SAID.encode())
    with (project / ".arx/archive.jsonl").open("a", encoding="utf-8") as archive:
        archive.write(json.dumps({"content": SAID})[:-1] + "\n")
    journal.doctor(fix=True)
    journal.set_checkpoint("task", note=SAID)
    journal.resume(save=True)
    drafts_folder().mkdir(parents=True)
    (drafts_folder() / "form-1.json").write_text(json.dumps({"fields": {"body": SAID}}), encoding="utf-8")


def readings(journal):
    journal.refresh()
    entries = [journal.get(entry.id) for entry in journal.list()]
    texts = [(one.title.replace(SAID, "[redacted]"), one.body.replace(SAID, "[redacted]")) for one in entries]
    return texts, [(one.id, one.state, one.links, one.forbids, one.extra, one.timestamp) for one in entries]


def test_redacting_takes_the_text_from_everywhere_and_changes_nothing_else(journal, project, spread):
    git(project, "init", "-q")
    commit(project)
    before = readings(journal)
    done = arx(project, "redact", "-", input=f"{SAID}\n")
    assert "git's history still holds" in done.stderr and WORD not in done.stdout + done.stderr
    assert (holding(project, WORD), readings(journal)) == ([], before)
    assert "[redacted]" in archive_lines(project)[0]["raw"] and journal.checkpoint().note == "[redacted]"
    assert "[redacted]" in (project / ".arx/resume-prompt.md").read_text("utf-8")
    assert (
        (project / ".arx/journal/risk-2026-01-01-000000.md").read_bytes().decode("utf-16").startswith("---\r\n# Kept")
    )
    assert not journal.check().findings and not journal.redact(SAID).changed


def test_an_interrupted_redaction_leaves_whole_files_and_is_finished_by_the_next(journal, project, tmp_path, spread):
    before = readings(journal)
    for step in itertools.count(1, 4):
        copy = shutil.copytree(project, tmp_path / str(step))
        script = Path(__file__).with_name("failing_step.py")
        killed = subprocess.run(
            [sys.executable, script, "kill", str(step), "redact", SAID], cwd=copy, capture_output=True
        )
        with Journal.open(copy) as other:
            assert readings(other) == before
            other.redact(SAID)
        assert holding(copy, WORD) == []
        if not killed.returncode:
            break
    assert step > 20


def test_redacting_leaves_other_keys_alone_and_names_them(journal, project):
    entry = journal.add("decision", "No left-pad-17", body="left-pad-17", forbids="left-pad-17", scope="left-pad-17")
    journal.reverse(journal.add("decision", "left-pad-17", paths="left-pad-17/").id, "No")
    journal.compact(0)
    assert journal.redact("left-pad-17").remaining == (f".arx/journal/{entry.id}.md", ".arx/archive.jsonl")
    now = journal.get(entry.id)
    assert (now.title, now.body, now.forbids, now.scope) == ("No [redacted]", "[redacted]", entry.forbids, entry.scope)
    assert archive_lines(project)[0]["paths"] == ["left-pad-17/"]


def test_a_key_of_several_lines(journal, project):
    journal.reverse(journal.add("decision", "Sign", body=f"Use\n\n{KEY}", allow_secret=True).id)
    journal.compact(0)
    indented = KEY.replace("\n", "\n    ")
    write_entry(project, ID).write_bytes(f"---\ntitle: T\n---\n{indented}".replace("\n", "\r\n").encode())
    journal.redact(KEY)
    assert holding(project, RANDOM) == []


def test_a_redacted_record_stays_in_step_with_its_file(journal, project):
    git(project, "init", "-q")
    directory = write_records(project, {"1-pay.md": nygard("Pay", more="Ada earns 90,000.")})
    journal.import_adrs(directory)
    commit(project)
    assert journal.redact("Ada earns 90,000").remaining == ("docs/adr/1-pay.md",)
    assert not journal.check().findings and not journal.import_adrs().imported
    (directory / "1-pay.md").rename(directory / "2-pay.md")
    assert len(journal.import_adrs().imported) == 1 and not journal.import_adrs().imported
    assert holding(project, "90,000") == []


def test_only_a_person_redacts_and_only_a_long_text(journal, project):
    journal.add("decision", "The password")
    for text in ("passwor", "redacted", " " * 9):
        with pytest.raises(InvalidInputError, match="8 characters"):
            journal.redact(text)
    with pytest.raises(ProtectedError):
        Journal.open(project, actor="system").redact("password")
