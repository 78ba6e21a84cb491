"""Splitting a shell's command line into the commands that it would run."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

_DEEPEST = 30
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell")
_KEYWORDS = ("if", "then", "else", "elif", "do", "while", "until", "!", "{")
# What runs the command that follows it, with those of its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D --user --group",
    "doas": "-u",
    "env": "-u -C",
    "command": "",
    "exec": "-a",
    "time": "-f -o",
    "nohup": "",
    "nice": "-n",
    "timeout": "-s -k",
    "xargs": "-I -n -P -d -L",
    "watch": "-n",
    "uv run": "--with --python --project --directory --group --extra",
    "uvx": "--from --with",
    "poetry run": "",
    "pipenv run": "",
    "npx": "-p",
    "pnpm exec": "",
    "bundle exec": "",
}

_SPACE = re.compile(r"[ \t\r]+|\\\n|#.*")
_HERE_DOCUMENT = re.compile(r"<<-?(?!<)[ \t]*")
_REDIRECTION = re.compile(r"(?:\d{0,3}[<>]+[&|]?|&>+)[ \t]*")
_PLAIN = re.compile(r"[^\s;&|()<>'\"\\$`]+|\$(?![('])")
_QUOTED = re.compile(r"'([^']*)'?|\$'((?:[^'\\]|\\.)*+)'?|\\(.?)", re.DOTALL)
_IN_DOUBLE_QUOTES = re.compile(r'[^"\\$`]+|\$(?!\()|\\(["\\$`\n])|\\')
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


class Word(NamedTuple):
    text: str
    is_quoted: bool


class Command(NamedTuple):
    words: Sequence[Word]
    folder: str
    """Where it runs, from where the line began."""

    @property
    def program(self) -> str:
        """Give `/usr/bin/pip3.12` and `pip.exe` as "pip"."""
        name = self.words[0].text.replace("\\", "/").rpartition("/")[2]
        return re.sub(r"^(pip|python)[\d.]+$", r"\1", name.removesuffix(".exe"))

    @property
    def arguments(self) -> list[str]:
        return [word.text for word in self.words[1:]]

    def holds(self, wanted: "Command") -> bool:
        """Tell whether it runs that program with those words, in order. Options alone fit any program."""
        fits_any = wanted.program.startswith("-")
        if not fits_any and wanted.program != self.program:
            return False
        missing = [word.text for word in wanted.words[0 if fits_any else 1 :]]
        for before, word in pairwise(self.words):
            if fits_any and before.text == "--":
                break
            # A message, or what is quoted after an option, is only text: `git commit -m "--force"`.
            is_message = before.text == "-m" and self.program == "git"
            is_text = is_message or (word.is_quoted and (fits_any or before.text.startswith("-")))
            if missing and not is_text and missing[0] in (word.text, word.text.partition("=")[0]):
                missing = missing[1:]
        return not missing


def commands(line: str) -> list[Command]:
    """Return every command of a line: those in `$(...)` and `bash -c` too, and `sudo X` both with and without sudo."""
    parser = _Parser(line, ".", 0)
    parser.read_script()
    return parser.found


class _Parser:
    def __init__(self, text: str, folder: str, depth: int) -> None:
        self.found: list[Command] = []
        self._text = text
        self._at = 0
        self._folder = folder
        self._earlier_folders: list[str] = []
        self._depth = depth
        self._here_documents: list[tuple[str, list[Word]]] = []
        """Each whose text begins on the next line: its delimiter, and the command that reads it."""

    def read_script(self, closer: str = "") -> None:
        words: list[Word] = []
        while self._at < len(self._text) and not self._take_text(closer):
            if self._take(_SPACE):
                continue
            if self._take(_HERE_DOCUMENT):
                self._here_documents.append((self._read_word(closer).text, words))
            elif self._take(_REDIRECTION):
                self._read_word(closer)
            elif self._take_text("("):
                self._read_nested(")")
            elif (character := self._text[self._at]) in ";&|)" or character.isspace():
                self._at += 1
                self._add(words)
                words = []
                if character == "\n":
                    self._read_here_documents()
            else:
                words.append(self._read_word(closer))
        self._add(words)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self._text, self._at)
        self._at = found.end() if found else self._at
        return found

    def _take_text(self, text: str) -> bool:
        is_next = bool(text) and self._text.startswith(text, self._at)
        self._at += len(text) if is_next else 0
        return is_next

    def _read_word(self, closer: str) -> Word:
        parts, is_quoted = [], False
        while not (closer and self._text.startswith(closer, self._at)):
            if found := self._take(_PLAIN):
                parts.append(found[0])
            elif found := self._take(_QUOTED):
                parts.append(found[1] or found[2] or (found[3] or "").strip("\n"))
                is_quoted |= found[3] is None
            elif self._take_text('"'):
                parts += self._read_double_quoted()
                is_quoted = True
            elif not self._read_substitution():
                break
        return Word("".join(parts), is_quoted)

    def _read_double_quoted(self) -> Iterator[str]:
        while self._at < len(self._text) and not self._take_text('"'):
            if found := self._take(_IN_DOUBLE_QUOTES):
                yield found[1] or found[0]
            else:
                self._read_substitution()

    def _read_substitution(self) -> bool:
        closer = ")" if self._take_text("$(") else "`" if self._take_text("`") else ""
        if closer:
            self._read_nested(closer)
        return bool(closer)

    def _read_nested(self, closer: str) -> None:
        if self._depth < _DEEPEST:
            folder = self._folder
            self._depth += 1
            self.read_script(closer)
            self._depth -= 1
            self._folder = folder

    def _read_here_documents(self) -> None:
        documents, self._here_documents = self._here_documents, []
        for delimiter, words in documents:
            start = self._at
            end = re.compile(rf"(?m)^\t*{re.escape(delimiter)}\r?$").search(self._text, start)
            self._at = end.end() if end else len(self._text)
            if any(one.program in _SHELLS and not _operands(one.arguments) for one in self._layers(words)):
                self._read_apart(self._text[start : end.start() if end else None])

    def _read_apart(self, script: str) -> None:
        if self._depth < _DEEPEST:
            parser = _Parser(script, self._folder, self._depth + 5)
            parser.read_script()
            self.found += parser.found

    def _add(self, words: Sequence[Word]) -> None:
        for command in self._layers(words):
            self.found.append(command)
            program, arguments = command.program, command.arguments
            if program == "popd" or (program == "cd" and arguments == ["-"]):
                self._folder = self._earlier_folders.pop() if self._earlier_folders else self._folder
            elif program in ("cd", "pushd") and (operands := _operands(arguments)):
                self._earlier_folders.append(self._folder)
                self._folder = posixpath.normpath(posixpath.join(self._folder, operands[0]))[:4096]
            elif program == "eval":
                self._read_apart(" ".join(arguments))
            elif program in _SHELLS:
                for option, script in pairwise(arguments):
                    if re.fullmatch(r"-[a-z]*c|-Command", option):
                        self._read_apart(script)

    def _layers(self, words: Sequence[Word]) -> Iterator[Command]:
        """Yield a command, and then each that it wraps."""
        for _ in range(_DEEPEST):
            start = next((at for at, word in enumerate(words) if not _is_preamble(word.text)), None)
            if start is None:
                return
            command = Command(words[start:], self._folder)
            yield command
            words = _wrapped(command)


def _is_preamble(word: str) -> bool:
    return word in _KEYWORDS or _ASSIGNMENT.match(word) is not None


def _operands(arguments: Sequence[str]) -> list[str]:
    return [argument for argument in arguments if not argument.startswith("-")]


def _wrapped(command: Command) -> Sequence[Word]:
    """Return the words of the command that this one runs, if it is a wrapper."""
    arguments = command.arguments
    if command.program == "find" and "-exec" in arguments:
        return command.words[arguments.index("-exec") + 2 :]
    if command.program in ("python", "py") and "-m" in takewhile(lambda word: word.startswith("-"), arguments):
        return command.words[arguments.index("-m") + 2 :]
    names = (command.program, " ".join([command.program, *arguments[:1]]))
    name = next((name for name in names if name in _WRAPPERS), None)
    if name is None or (name == "command" and arguments[:1] in (["-v"], ["-V"])):
        return ()
    at = len(name.split())
    while at < len(command.words) and re.match(r"-|\d+[\w.]*$", word := command.words[at].text):
        at += 2 if word in _WRAPPERS[name].split() else 1
    return command.words[at:]
