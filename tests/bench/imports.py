"""How often `no-import` agrees with a language's own parser: `python -m tests.bench.imports REPOSITORY...`.

It needs the tools of the languages that it meets: node with `typescript` on NODE_PATH, go, cargo, java, and for Kotlin
`tree-sitter-kotlin`. It copies each repository, and runs none of its code.
"""

import ast
import os
import random
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from arx_engine import Journal, project_files
from tests.support import write_entry

PARSERS = Path(__file__).parent / "parsers"
RULES = 100


def program(*command):
    def parse(paths):
        environment = os.environ | {"CARGO_TARGET_DIR": f"{gettempdir()}/arx-bench-cargo"}
        done = subprocess.run(
            command, input="\n".join(paths), stdout=subprocess.PIPE, text=True, env=environment, check=True
        )
        return [line.split("\t") for line in done.stdout.splitlines()]

    return parse


def python(paths):
    for path in paths:
        try:
            package = [folder.name for folder in Path(path).parents if (folder / "__init__.py").exists()][::-1]
            for node in ast.walk(ast.parse(Path(path).read_bytes())):
                if isinstance(node, ast.Import):
                    yield from ((path, alias.name) for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and (package or not node.level):
                    start = package[: len(package) + 1 - node.level] if node.level else []
                    yield from ((path, ".".join(filter(None, [*start, node.module, one.name]))) for one in node.names)
                elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
                    yield from ((path, str(one.value)) for one in node.args[:1] if isinstance(one, ast.Constant))
        except (SyntaxError, ValueError):
            yield path, "?"


def kotlin(paths):
    import tree_sitter
    import tree_sitter_kotlin

    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_kotlin.language()))
    for path in paths:
        for node in parser.parse(Path(path).read_bytes()).root_node.children:
            if node.type == "import" and node.named_children:
                yield path, node.named_children[0].text.decode().replace("`", "")


LANGUAGES = {
    "Python": ((".py",), ".", python),
    "JavaScript": (
        (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts"),
        "/",
        program("node", PARSERS / "typescript.cjs"),
    ),
    "Go": ((".go",), "/", program("go", "run", PARSERS / "imports.go")),
    "Rust": ((".rs",), "::", program("cargo", "run", "-q", "--manifest-path", PARSERS / "rust/Cargo.toml")),
    "Java": ((".java",), ".", program("java", PARSERS / "Imports.java")),
    "Kotlin": ((".kt", ".kts"), ".", kotlin),
}


def compare(root, paths, separator, parse):
    """Ban the 50 most imported modules and 50 others, and return the files on which any of the rules disagrees."""
    imported, half_read = defaultdict(set), set()
    for path, name in parse([str(root / path) for path in paths]):
        if name == "?":
            half_read.add(os.path.relpath(path, root))
        elif re.match(r"(?!(self|super|Self|crate)\b)[@\w]", name):
            # What follows a type is a member of it, and no module.
            steps = re.sub(r"(::[A-Z]\w*)::.*", r"\1", name).split(separator)
            names = (separator.join(steps[:length]) for length in range(1, len(steps) + 1))
            imported[os.path.relpath(path, root)].update(one for one in names if re.fullmatch(r"[\w@.:/-]*\w", one))
    by_use = [name for name, _ in Counter(name for names in imported.values() for name in sorted(names)).most_common()]
    rest = by_use[RULES // 2 :]
    banned = by_use[: RULES // 2] + random.Random(1).sample(rest, min(RULES // 2, len(rest)))
    shutil.rmtree(root / ".arx", ignore_errors=True)
    for number, name in enumerate(banned):
        write_entry(root, f"decision-2026-01-01-{number:06x}", rules=f"no-import {name}")
    found = defaultdict(set)
    with Journal.open(root) as journal:
        for finding in journal.check(all=True).findings:
            found[finding.path].add(banned[int(finding.id[-6:], 16)])
    # Where the parser could not read all of a file, only a miss can be told.
    for path in half_read:
        found[path] &= imported[path]
    return {path: wrong for path in paths if (wrong := found[path] ^ imported[path].intersection(banned))}


def main():
    for repository in map(Path, sys.argv[1:]):
        with TemporaryDirectory() as folder:
            root = shutil.copytree(
                repository, Path(folder) / "copy", symlinks=True, ignore=shutil.ignore_patterns(".git")
            )
            files = [
                path for path in project_files(root) if not (root / path).is_symlink() and "build.gradle" not in path
            ]
            for language, (extensions, separator, parse) in LANGUAGES.items():
                paths = [path for path in files if path.endswith(extensions)]
                if len(paths) >= 50:
                    wrong = compare(root, paths, separator, parse)
                    print(f"{repository.name}, {language}: {len(paths) - len(wrong):,} of {len(paths):,} files agree")
                    for path, names in list(wrong.items())[:12]:
                        print(f"    {path}: {', '.join(sorted(names))}")


if __name__ == "__main__":
    main()
