"""The table of operations says what an assistant may call, and the server offers no more."""

import inspect

import pytest

from arx_engine import OPERATIONS, assistant_operations
from tests.support import stored_bytes

FOR_A_PERSON = {"accept", "redact"}


def test_no_assistant_is_offered_what_is_a_persons():
    assert {operation.name for operation in OPERATIONS if operation.access == "person"} >= FOR_A_PERSON
    assert FOR_A_PERSON.isdisjoint(operation.name for operation in assistant_operations("write"))
    with pytest.raises(ValueError):
        assistant_operations("person")


def test_no_assistant_can_pass_for_a_person_or_allow_a_secret():
    offered = {parameter.name for operation in assistant_operations() for parameter in operation.parameters}
    assert offered.isdisjoint({"actor", "allow_secret", "allow_stale"})


def test_access_to_read_or_to_propose_ends_no_entry():
    assert {operation.effect for operation in assistant_operations("read")} == {"reads"}
    assert "ends" not in {operation.effect for operation in assistant_operations("propose")}


def test_the_server_offers_only_what_the_table_allows(server, journal, project):
    allowed = {"arx_" + operation.name.replace(" ", "_") for operation in assistant_operations()}
    assert {tool["name"] for tool in server.request("tools/list")["result"]["tools"]} <= allowed
    proposal = journal.add("proposal", "Use two servers")
    before = stored_bytes(project)
    for name, arguments in (("arx_accept", {"id": proposal.id}), ("arx_redact", {"text": "two servers"})):
        assert "there is no tool" in server.request("tools/call", name=name, arguments=arguments)["error"]["message"]
    assert stored_bytes(project) == before


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.name)
def test_a_call_takes_its_parameters_and_needs_no_others(operation):
    names = [parameter.name for parameter in operation.parameters]
    assert len(names) == len(set(names))
    inspect.signature(operation.call).bind("journal", **dict.fromkeys(names))
