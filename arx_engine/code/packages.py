"""The packages that a manifest depends on, and those that a shell command installs."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from arx_engine.code.roles import is_requirements_file
from arx_engine.code.source import Source

if TYPE_CHECKING:
    from arx_engine.code.shell import Command

# By program: the manifest that it keeps, and the commands that add a package.
_INSTALLERS = {
    "pip": ("pyproject.toml", "install"),
    "uv": ("pyproject.toml", "add|pip install"),
    "poetry": ("pyproject.toml", "add"),
    "pdm": ("pyproject.toml", "add"),
    "pipenv": ("Pipfile", "install"),
    "conda": ("pyproject.toml", "install"),
    "npm": ("package.json", "install|i|add"),
    "pnpm": ("package.json", "install|i|add"),
    "bun": ("package.json", "install|i|add"),
    "yarn": ("package.json", "add|workspace \\S+ add"),
    "cargo": ("Cargo.toml", "add"),
    "go": ("go.mod", "get"),
}
_FOLDER_OPTIONS = "-C -w --prefix --workspace --filter --dir --directory --project --cwd".split()
_OPTIONS_WITH_VALUES = (
    _FOLDER_OPTIONS
    + "-r -c -e -i -t -n -p -F -G --group --extra --optional --package --features --python --rename".split()
)
_TOML_KEY = r'(?m)^[ \t]*+(?:"([\w.-]++)"|([\w-]++))(?=[ \t]*+[=.])'
_OWN_NAME = (
    r'(?m)^module[ \t]++(\S++)|^(?:\{ ?|[ \t]{0,4}+)"name"\s*+:\s*+"([^"\n]++)"'
    r"""|^\[(?:package|project|tool\.poetry)\].*+\n(?:[^\[\n].*+\n|\n){0,30}?name *+= *+["']([^"'\n]++)"""
)
_REQUIREMENT = r"\s*+([A-Za-z0-9][\w.-]*+)\s*+(?:[\[<>=!~;@(#]|$)"


class Package(NamedTuple):
    name: str
    manifest: str
    """The file that lists it, whose name says what kind of package it is."""

    @property
    def identity(self) -> str:
        """Its name, spelt so that a new major version, or another way to write it, is the same package."""
        return _plain(self.unversioned.lower())

    @property
    def unversioned(self) -> str:
        return re.sub(r"[./]v\d+$", "", self.name) if self.manifest == "go.mod" else self.name

    def provides(self, module: str) -> bool:
        """Tell whether it is that module's package, or one below it. To ban `lodash/fp` does not ban lodash."""
        name, module = self.name.lower(), module.lower().rstrip("/")
        if self.manifest.endswith(("package.json", "go.mod")):
            return name == module or name.startswith(f"{module}/")
        if ":" in name:
            group, _, artifact = name.partition(":")
            dotted = f"{group}.{artifact}.".replace("-", ".")
            # Old artifacts lack the start of their package's name: `joda-time:joda-time` is org.joda.time.
            is_old = "-" in group and "." not in group and module.endswith(f".{group.replace('-', '.')}")
            return module in (name, artifact) or dotted.startswith(f"{module}.") or is_old
        return _plain(name) == _plain(module)


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name)


def installed(command: "Command") -> list[Package]:
    if command.program not in _INSTALLERS:
        return []
    manifest, verbs = _INSTALLERS[command.program]
    words = [part for word in command.arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    # To pnpm `-w` is the top of the workspace, and takes no value.
    pairs = list(pairwise(["", *(word for word in words if (command.program, word) != ("pnpm", "-w"))]))
    folder = next((word for before, word in pairs if before in _FOLDER_OPTIONS and word[:1] != "-"), "")
    operands = [word for before, word in pairs if word[:1] not in "-+" and before not in _OPTIONS_WITH_VALUES]
    # A path before the verb is the value of some option.
    found = re.match(rf"(?:\S*/\S* )?(?:{verbs}) (.*)", " ".join(operands))
    # `go get X@none` removes it, and conda may name a channel first.
    wanted = [word.rpartition("::")[2] for word in found[1].split() if not word.endswith("@none")] if found else []
    return [Package(re.split(r"(?<=.)[@\[<>=!~;]", word)[0], posixpath.join(folder, manifest)) for word in wanted]


def dependencies(source: Source) -> list[tuple[Package, int]]:
    """Return each package that a manifest lists, with its offset. Any other file, and a broken one, lists none."""
    name = posixpath.basename(source.path)
    reader = _requirements if is_requirements_file(source.path) else _READERS.get(name)
    try:
        return [(Package(package, name), offset) for package, offset in reader(source)] if reader else []
    except (ValueError, RecursionError):
        return []


def own_package(source: Source) -> Package | None:
    """Return the package that a manifest describes."""
    name = posixpath.basename(source.path)
    found = re.search(_OWN_NAME, source.text)
    return Package(found[found.lastindex or 0], name) if found and name in _READERS else None


Listed = Iterator[tuple[str, int]]


def _requirements(source: Source) -> Listed:
    # What pip-compile wrote is a lock file.
    if not re.search(r"(?m)^ *+# +via\b", source.text):
        for found in re.finditer(r"(?m)^[ \t]*+([A-Za-z0-9][\w.-]*+)[ \t]*+(?:[\[<>=!~;@(#\\]|$)", source.text):
            yield found[1], found.start(1)


def _setup_py(source: Source) -> Listed:
    lists = r"(?:install_requires|tests_require)\s*+=\s*+\[[^\]]*+|extras_require\s*+=\s*+\{[^}]*+"
    code = source.code.bare()
    for listed in re.finditer(lists, code):
        for string in re.compile(r"(['\"]) *+\1(\s*+:)?").finditer(code, *listed.span()):
            if not string[2] and (found := re.match(_REQUIREMENT, source.text[string.start() + 1 : string.end() - 1])):
                yield found[1], string.start()


def _package_json(source: Source) -> Listed:
    keys = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
    data = json.loads(source.text)
    names = {name for key in keys for table in _at(data, key) if isinstance(table, dict) for name in table}
    for table in re.finditer(rf'"(?:{"|".join(keys)})"\s*+:\s*+\{{[^}}]*+', source.text):
        listed = re.compile(r'"([^"]*+)"\s*+:\s*+"[^"]*+"').finditer(source.text, *table.span())
        yield from ((found[1], found.start()) for found in listed if found[1] in names)


def _pyproject(source: Source) -> Listed:
    data = _toml(source)
    lists = (
        *("project/dependencies", "project/optional-dependencies/*", "dependency-groups/*", "build-system/requires"),
        *("tool/uv/dev-dependencies", "tool/pdm/dev-dependencies/*", "tool/hatch/envs/*/dependencies"),
        *("tool/poetry/dependencies", "tool/poetry/dev-dependencies", "tool/poetry/group/*/dependencies"),
        *("tool/hatch/metadata/hooks/*/dependencies", "packages", "dev-packages"),
    )
    listed = (item for keys in lists for items in _at(data, keys) for item in items if isinstance(item, str))
    names = {item: found[1] for item in listed if (found := re.match(_REQUIREMENT, item))}
    return _located(source, names, rf"""{_TOML_KEY}|"([^"\n]*+)"|'([^'\n]*+)'""")


def _cargo(source: Source) -> Listed:
    data = _toml(source)
    keys = [f"{at}{kind}dependencies" for at in ("", "workspace/", "target/*/") for kind in ("", "dev-", "build-")]
    tables = [table for key in keys for table in _at(data, key) if isinstance(table, dict)]
    named = (
        spec.get("package", name) if isinstance(spec, dict) else name for one in tables for name, spec in one.items()
    )
    names = {name: name for name in named if isinstance(name, str)}
    return _located(source, names, rf'{_TOML_KEY}|dependencies\.([\w-]++)|\bpackage *+= *+"([\w-]++)')


def _go_mod(source: Source) -> Listed:
    for required in re.finditer(r"(?m)^require\b[ \t]*+(?:\([^)]*+|.*)", source.text):
        lines = re.compile(r"(?m)(?:^|(?<=require))[ \t]*+([\w.~/-]++) ++v\d(?!.*// indirect)")
        yield from ((found[1], found.start(1)) for found in lines.finditer(source.text, *required.span()))


def _pom(source: Source) -> Listed:
    for listed in re.finditer(r"<dependency>(?:\s*+<\w++>[^<]*+</\w++>)++", source.code.bare()):
        tags = {tag[1]: tag for tag in re.compile(r"<(\w+)>\s*+([^<\s]*+)").finditer(source.text, *listed.span())}
        if "groupId" in tags and "artifactId" in tags:
            yield f"{tags['groupId'][2]}:{tags['artifactId'][2]}", tags["artifactId"].start()


def _gradle(source: Source) -> Listed:
    """Read "group:name:1", and `group: "a", name: "b"`."""
    for found in re.finditer(r"""['"]([\w.-]++)(?::|['"], *+name *+[:=] *+['"])([\w.-]++)[:'"]""", source.text):
        line = source.text[max(0, found.start() - 40) : found.start()].rpartition("\n")[2]
        if not source.code.comment_at(found.start()) and "exclude" not in line:
            yield f"{found[1]}:{found[2]}", found.start()


def _toml(source: Source) -> Any:
    import tomllib

    return tomllib.loads(source.text)


def _at(data: Any, keys: str) -> list[Any]:
    """Return the lists and tables at a path such as `tool/*/dependencies`."""
    found = [data]
    for key in keys.split("/"):
        tables = [table for table in found if isinstance(table, dict)]
        found = [value for table in tables for name, value in table.items() if key in ("*", name)]
    return [value for value in found if isinstance(value, list | dict)]


def _located(source: Source, names: Mapping[str, str], place: str) -> Listed:
    """Find where dependencies stand, which a parser does not say. `names` has each by its text at a `place`."""
    for found in re.finditer(place, source.text):
        group = found.lastindex or 0
        if found[group] in names and not source.code.comment_at(found.start(group)):
            yield names[found[group]], found.start(group)


_READERS: dict[str, Callable[[Source], Listed]] = {
    "pyproject.toml": _pyproject,
    "Pipfile": _pyproject,
    "setup.py": _setup_py,
    "package.json": _package_json,
    "Cargo.toml": _cargo,
    "go.mod": _go_mod,
    "pom.xml": _pom,
    "build.gradle": _gradle,
    "build.gradle.kts": _gradle,
    "libs.versions.toml": _gradle,
}
