"""The installed server on real pipes, spoken to by hand as a client of protocol 2024-11-05 would."""

import itertools
import json
import os
import subprocess
from functools import partial

from jsonschema import Draft202012Validator

from arx_mcp.tools import TOOLS
from tests.support import BIN, arx

SERVER = str(BIN / "arx-mcp")
HANDSHAKE = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "raw", "version": "1"}}
READERS = {
    "arx_suggest",
    "arx_resume",
    "arx_search",
    "arx_list",
    "arx_show",
    "arx_lineage",
    "arx_check",
    "arx_checkpoint_show",
}
DESTRUCTIVE = {"arx_revise", "arx_supersede", "arx_reverse", "arx_compact", "arx_checkpoint_clear"}
WRITERS = {"arx_add", "arx_checkpoint_set", *DESTRUCTIVE}
_OUTPUTS = {name: Draft202012Validator(tool.result) for name, tool in TOOLS.items()}

arx_mcp = partial(arx, program="arx-mcp")


class Wire:
    """With `roots`, a list of folders that may change between calls, the client offers those."""

    def __init__(self, where, *arguments, env=None, roots=None, client="raw"):
        self.roots = roots
        self._ids = itertools.count(1)
        self._process = subprocess.Popen(
            [SERVER, *map(str, arguments)],
            cwd=where,
            env=os.environ | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        capabilities = {} if roots is None else {"roots": {}}
        about = {"capabilities": capabilities, "clientInfo": {"name": client, "version": "1"}}
        self.greeting = self.request("initialize", **HANDSHAKE | about)["result"]
        self._write(method="notifications/initialized")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        left, _ = self._process.communicate()
        assert (self._process.returncode, left) == (0, "")

    def _write(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)

    def send(self, method, /, **params):
        id = next(self._ids)
        self._write(id=id, method=method, params=params)
        return id

    def receive(self):
        """The next answer. Anything on standard output that is not protocol fails here."""
        while (message := json.loads(self._process.stdout.readline())).get("method") == "roots/list":
            self._write(id=message["id"], result={"roots": [{"uri": root.as_uri()} for root in self.roots]})
        assert message["jsonrpc"] == "2.0"
        return message

    def request(self, method, /, **params):
        id = self.send(method, **params)
        answer = self.receive()
        assert answer["id"] == id
        return answer

    def text(self, tool, /, **arguments):
        """The text of a successful call, held to the tool's output schema."""
        result = self.request("tools/call", name=tool, arguments=arguments)["result"]
        (block,) = result["content"]
        assert not result.get("isError"), block["text"]
        assert json.loads(block["text"]) == result["structuredContent"]
        _OUTPUTS[tool].validate(result["structuredContent"])
        return block["text"]

    def call(self, tool, /, **arguments):
        return json.loads(self.text(tool, **arguments))

    def error(self, tool, /, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)["result"]
        assert result["isError"], result
        return result["content"][0]["text"]

    def written(self, tool, /, **arguments):
        """The entry that a call wrote."""
        return self.call("arx_show", id=self.call(tool, **arguments)["id"])

    def add(self, message, type="decision", **arguments):
        return self.call("arx_add", type=type, message=message, **arguments)["id"]


def ids(entries):
    return [entry["id"] for entry in entries]
