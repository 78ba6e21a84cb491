"""Every field that the engine declares goes in by MCP, and comes out again."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from arx_engine import CARRIED, LINKS

WORDS = st.from_regex(r"[a-zé時0-9]([a-zé時0-9 :#'\"@&%,-]{0,10}[a-zé時0-9])?", fullmatch=True)
GIVEN = [field for field in CARRIED if field.given]
CARRIED_LINKS = [field for field in CARRIED if field in LINKS]


def stored(entry):
    return {field.key: (entry["links"] | entry).get(field.key, []) for field in GIVEN}


def draw_fields(data, server):
    fields = {}
    for field in GIVEN:
        if field in LINKS:
            fields[field.key] = [server.add("Target") for _ in range(data.draw(st.integers(0, 2)))]
        else:
            start = "must-have" if field.key == "rules" else "text"
            fields[field.key] = data.draw(st.lists(WORDS.map(f"{start} {{}}".format), max_size=3, unique=True))
    return fields


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(data=st.data())
def test_every_carried_field_is_added_revised_replaced_and_archived(server, data):
    # Only a proposal may have every kind of link.
    first, second = draw_fields(data, server), draw_fields(data, server)
    added = server.written("arx_add", type="proposal", message="Added", **first)
    assert stored(added) == first
    for link in CARRIED_LINKS:
        for target in first[link.key]:
            assert server.call("arx_show", id=target)["links"][link.inverse] == [added["id"]]

    kept = server.written("arx_revise", id=added["id"], message="Corrected")
    assert stored(kept) == first
    everything = [value for values in first.values() for value in values]
    swapped = server.written("arx_revise", id=kept["id"], message="Swapped", drop=everything, **second)
    assert stored(swapped) == second
    replaced = server.written("arx_supersede", id=swapped["id"], message="Replaced", **first)
    assert stored(replaced) == first

    server.call("arx_compact", older_than=0)
    for entry, fields in ((added, first), (swapped, second)):
        archived = server.call("arx_show", id=entry["id"])
        assert (archived["archived"], stored(archived), archived.get("extra")) == (True, fields, None)


def test_every_link_that_ends_its_target_has_a_tool(server):
    writers = {
        "supersedes": lambda id: server.written("arx_supersede", id=id, message="Next"),
        "reverses": lambda id: server.written("arx_reverse", id=id, reason="Failed"),
        "revises": lambda id: server.written("arx_revise", id=id, message="Corrected"),
    }
    for link in LINKS:
        if link not in CARRIED:
            old = server.add("First")
            new = writers[link.key](old)
            ended = server.call("arx_show", id=old)
            assert (new["links"][link.key], ended["links"][link.inverse]) == ([old], [new["id"]])
            assert ended["state"] == link.ends
