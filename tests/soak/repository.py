"""What a person does with git, while others write. Git may refuse, and then nothing more is tried."""

import json
import shutil
from pathlib import PurePosixPath

from tests.support import git

BRANCHES = ("main", "left", "right")
MOVES = (
    "commit",
    "commit",
    "checkout",
    "checkout",
    "merge",
    "rebase",
    "stash",
    "stash_pop",
    "reset",
    "drop_commit",
    "delete_cache",
)
_SETTINGS = ("-c", "core.fsync=none", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.editor=true")


class Repository:
    def __init__(self, project, log):
        self._project = project
        self._log = log
        self.discarded = set()
        """The ids that git was told to throw away."""
        self.conflicts = 0
        self._must("init", "--template=")
        self._must("add", "-A")
        self._must("commit", "-m", "Begin")
        for branch in BRANCHES[1:]:
            self._must("branch", branch)

    def _try(self, *arguments):
        done = git(self._project, *_SETTINGS, *arguments, check=False)
        if done.returncode:
            self._log.append(f"git {' '.join(arguments)}: {done.stderr.strip()}")
        return done.returncode == 0

    def _must(self, *arguments):
        return git(self._project, *_SETTINGS, *arguments).stdout

    def _add_everything(self):
        # Git gives up if a file goes while it looks.
        assert any(self._try("add", "-A") for _ in range(20)), "git add keeps failing"

    def commit(self, branch=None):
        self._add_everything()
        return self._try("commit", "-q", "-m", "Work")

    def checkout(self, branch):
        self.commit()
        return self._try("checkout", "-q", branch)

    def merge(self, branch):
        self.commit()
        if self._try("merge", "-q", "--no-edit", branch):
            return True
        return self._keep_every_file() and self.commit()

    def rebase(self, branch):
        """This drops the merge commits, and with them whatever was first committed in one."""
        self.commit()
        merges = self._must("rev-list", "--merges", f"{branch}..HEAD").split()
        done = self._try("rebase", "-q", branch)
        while not done and self._keep_every_file():
            done = self._try("rebase", "--continue")
        if done:
            for merge in merges:
                self.discarded |= self._ids_beyond(merge, f"{merge}^1", f"{merge}^2")
        else:
            self._try("rebase", "--abort")
        return done

    def stash(self, branch=None):
        return self._try("stash", "-q")

    def stash_untracked(self):
        """Only while nobody writes: git itself deletes, unsaved, any file that appears while this runs."""
        return self._try("stash", "-q", "--include-untracked")

    def stash_pop(self, branch=None):
        self.commit()
        if self._try("stash", "pop", "-q"):
            return True
        # The stash stays, to be merged at the end.
        self._keep_every_file()
        self.commit()
        return False

    def reset(self, branch=None):
        """This discards changes to tracked files. No entry is such a change, so none may go."""
        return self._try("reset", "-q", "--hard")

    def drop_commit(self, branch=None):
        if not self._try("rev-parse", "--verify", "-q", "HEAD~1"):
            return False
        self.discarded |= self._ids_beyond("HEAD", "HEAD~1")
        return self._try("reset", "-q", "--hard", "HEAD~1")

    def delete_cache(self, branch=None):
        shutil.rmtree(self._project / ".arx/.cache", ignore_errors=True)
        return True

    def _keep_every_file(self):
        """End a conflict as the manual says. Returns whether there was one."""
        conflicted = self._must("diff", "--name-only", "--diff-filter=U").split()
        if conflicted:
            self.conflicts += 1
            for path in (path for path in conflicted if path.endswith(".md")):
                self._keep_own_side(path)
            assert any(self._try("update-index", "--add", "--remove", "--", *conflicted) for _ in range(20))
        return bool(conflicted)

    def _keep_own_side(self, path):
        for stage, side in ((2, "--ours"), (3, "--theirs")):
            if (
                f"\nid: {PurePosixPath(path).stem}\n"
                in git(self._project, "show", f":{stage}:{path}", check=False).stdout
            ):
                assert any(self._try("checkout", side, "--", path) for _ in range(20))
                return

    def _ids_beyond(self, commit, *parents):
        """The entries of which this commit has a file or an archive line that none of those parents has."""
        return {id for id, _ in self._copies_in(commit).difference(*map(self._copies_in, parents))}

    def _copies_in(self, revision):
        paths = self._must("ls-tree", "-r", "--name-only", revision).split()
        copies = {(PurePosixPath(path).stem, "file") for path in paths if path.endswith(".md")}
        if ".arx/archive.jsonl" in paths:
            lines = self._must("show", f"{revision}:.arx/archive.jsonl").splitlines()
            copies |= {(json.loads(line)["id"], "line") for line in lines}
        return copies

    def gather(self):
        """Bring every stash and branch into the work tree. Nobody writes any more."""
        self.commit()
        for stash in self._must("stash", "list", "--format=%H").split():
            self._must("stash", "branch", f"stash-{stash}", stash)
            self.commit()
        for branch in self._must("branch", "--format=%(refname:short)", "--no-merged").split():
            assert self.merge(branch), f"git cannot merge {branch}"
