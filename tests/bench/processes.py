"""Timing whole commands, and round trips to a running MCP server."""

import json
import statistics
import subprocess
import sys
import time


def timed(command, root):
    began = time.perf_counter()
    subprocess.run(
        command, cwd=root, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
    )
    return time.perf_counter() - began


def in_turn(measures, rounds):
    """The median of each, taken turn and turn about so that a busy moment weighs on all alike."""
    taken = [{name: measure(round) for name, measure in measures.items()} for round in range(rounds)]
    return {name: statistics.median(one[name] for one in taken) for name in measures}


def peak_megabytes(command, root):
    # Through a small process, because a child's figure starts from its parent's.
    script = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=-3, stderr=-3, check=True)"
    script += "; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    return int(subprocess.check_output([sys.executable, "-c", script, *command], cwd=root)) / 1024


def search_round_trips(bin, root, queries):
    """The median time from writing a request to having parsed its answer. No query is asked twice."""
    with subprocess.Popen([bin / "arx-mcp", "--root", root], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()

        def search(number, query):
            began = time.perf_counter()
            send(id=number, method="tools/call", params={"name": "arx_search", "arguments": {"query": query}})
            assert not json.loads(server.stdout.readline())["result"].get("isError")
            return time.perf_counter() - began

        client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        send(id=0, method="initialize", params=client)
        server.stdout.readline()
        send(method="notifications/initialized")
        for number in (1, 2):
            search(number, "warm")
            time.sleep(1)
        return statistics.median(search(number, query) for number, query in enumerate(queries, 3))
