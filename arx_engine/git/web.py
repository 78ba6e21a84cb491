"""Where a repository's files, commits and pull requests are on the web, as far as its remote tells."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from arx_engine.errors import GitError, TooOldError
from arx_engine.git.commands import lines

# An address is made afresh from the named parts, so a user, a password or a query never reaches it. A remote with an
# "@" further on matches nothing, since what stands before that may be part of a password.
_REMOTE = r"""(?aix)
    (?: (?P<scheme>https?|ssh|git|git\+ssh):// )?
    (?: [^/?\#]*@ )?
    (?P<host>\w[\w.-]+)
    (?(scheme) (?P<port>:\d+)?/ | :/? )
    (?P<path>[\w~][\w.~%-]* (?:/[\w.~%-]+?)+?) (?:\.git)?/* (?:[?\#][^@]*)?
"""
# For a word in a host's name, what goes before a file, a commit and a pull request. HEAD is the default branch.
_LAYOUTS = {
    "github": ("blob/HEAD", "commit", "pull"),
    "gitlab": ("-/blob/HEAD", "-/commit", "-/merge_requests"),
    "bitbucket": ("src/HEAD", "commits", "pull-requests"),
    **dict.fromkeys(("gitea", "forgejo", "codeberg"), ("src/branch/HEAD", "commit", "pulls")),
}
_BITBUCKET_SERVER = ("browse", "commits", "pull-requests")
# A public host's second name for SSH, or a user's own for a second key, such as "github.com-work".
_PUBLIC_HOST = r"(?:(?:alt)?ssh\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)(?:[-_]\w+)*"


class WebRepository(NamedTuple):
    files: str
    commits: str
    pull_requests: str

    def file(self, path: str) -> str:
        """Return the address of a file or folder, given its path from the top of the work tree."""
        return f"{self.files}/{quote(path, errors='replace')}"

    def commit(self, id: str) -> str:
        return f"{self.commits}/{id}"

    def pull_request(self, number: int) -> str:
        return f"{self.pull_requests}/{number}"


def web_repository(root: Path) -> WebRepository | None:
    """Find the web pages of the remote `origin`, or else of the first remote."""
    with suppress(GitError, TooOldError):
        if names := lines(root, "remote"):
            name = "origin" if "origin" in names else names[0]
            # The user's `insteadOf` may lead to a private mirror, so it counts only where it spells out a public host.
            expanded = _on_the_web(lines(root, "remote", "get-url", "--", name)[0])
            written = _on_the_web(lines(root, "config", "--get-all", f"remote.{name}.url")[0])
            return written or (expanded if expanded and re.match(f"https://{_PUBLIC_HOST}/", expanded.files) else None)
    return None


def _on_the_web(remote: str) -> WebRepository | None:
    found = re.fullmatch(_REMOTE, remote)
    if not found:
        return None
    scheme, host, path = (found["scheme"] or "ssh").lower(), found["host"].lower(), found["path"]
    is_web = scheme.startswith("http")
    if public := re.fullmatch(_PUBLIC_HOST, host):
        host = public[1]
    layout = next((layout for word, layout in _LAYOUTS.items() if word in host), None)
    # A server that is only known over SSH may have no pages, and a name without a dot may be an alias.
    if not is_web and not (layout and "." in host):
        return None
    # Azure DevOps names a file in the query, which none of the layouts does.
    if "/_git/" in path:
        return None
    if not public and (path.startswith("scm/") or "bitbucket" in host):
        project, name = path.split("/")[-2:]
        path, layout = f"projects/{project}/repos/{name}", _BITBUCKET_SERVER
    server = f"{scheme}://{host}{found['port'] or ''}" if is_web else f"https://{host}"
    return WebRepository(*(f"{server}/{path}/{part}" for part in layout or _LAYOUTS["github"]))
