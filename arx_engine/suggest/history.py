"""The suggestions in a project's history that still stand. Each commit is read once."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import starmap

from arx_engine.errors import GitError
from arx_engine.evidence import reverts
from arx_engine.evidence.change import in_uncommitted
from arx_engine.evidence.commits import Found, read_commits
from arx_engine.evidence.messages import plain_subject
from arx_engine.evidence.suggestion import Suggestion
from arx_engine.git.objects import Headline, headlines
from arx_engine.suggest.repository import Repository
from arx_engine.workspace import Progress

_MOST_COMMITS = 50_000
_YEAR_SECONDS = 365 * 24 * 3600
# How much of its weight a suggestion loses in a year. The code moves on from an old revert, but not from a swap.
_FADING = {"dependency": 1.5, "commit": 2, "revert": 4}
_MOST_YEARS = 8
_LEAST_FOR_A_REVERT = 30


def from_history(repository: Repository, progress: Progress | None) -> Iterator[Suggestion]:
    """Of several that tell what became of one package, only the best is given."""
    if not repository.head:
        return
    found = list(_in_commits(repository, repository.head, progress))
    with suppress(GitError):
        found += filter(
            None, map(repository.manifests.standing, in_uncommitted(repository.root, repository.uncommitted))
        )
    gone: set[str] = set()
    for suggestion in sorted(found, key=lambda one: (len(one.packages) == 1, -one.weight)):
        if gone.isdisjoint(suggestion.packages[:1]):
            gone.update(suggestion.packages[:1])
            yield suggestion


def _in_commits(repository: Repository, head: str, progress: Progress | None) -> Iterator[Suggestion]:
    log = headlines(repository.root, head, _MOST_COMMITS)
    found = _read(repository, log, progress)
    if len(log) == _MOST_COMMITS:
        repository.notes.append(f"only the last {_MOST_COMMITS:,} commits were read")
    if any(one.is_partial for one in found.values()):
        repository.notes.append("this clone is partial, so swaps may be missing, and a revert may have landed again")
    undone = {subject for commit in log if (subject := reverts.reverted_subject(commit.subject))}

    def standing(suggestion: Suggestion, place: int) -> Suggestion | None:
        if suggestion.kind == "dependency":
            return repository.manifests.standing(suggestion)
        commit = log[place]
        if suggestion.kind != "revert":
            return None if plain_subject(commit.subject) in undone else suggestion
        is_over = (
            not suggestion.reason
            or suggestion.weight < _LEAST_FOR_A_REVERT
            or reverts.are_back(repository.root, found[commit.id].removed)
            or reverts.is_named_again(suggestion, commit.subject, (later.subject for later in log[:place]))
        )
        return None if is_over else suggestion

    for place, commit in enumerate(log):
        years = min(_MOST_YEARS, max(0, log[0].seconds - commit.seconds) / _YEAR_SECONDS)
        for suggestion in starmap(Suggestion, found[commit.id].suggestions if commit.id in found else ()):
            faded = suggestion._replace(source=commit.id, weight=suggestion.weight - years * _FADING[suggestion.kind])
            yield from filter(None, [standing(faded, place)])


def _read(repository: Repository, log: Sequence[Headline], progress: Progress | None) -> dict[str, Found]:
    known = repository.known("commit")
    unread, done = [commit.id for commit in log if commit.id not in known], 0
    for found in read_commits(repository.root, unread):
        repository.keep("commit", found)
        known |= found
        done += len(found)
        if progress:
            progress(done, len(unread))
    return {commit.id: Found(*values) for commit in log if (values := known[commit.id])}
