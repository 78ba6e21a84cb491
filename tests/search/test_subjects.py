"""`similar` and `tried` on keywords alone."""

import pytest


def titles(entries):
    return [entry.title for entry in entries]


@pytest.fixture
def filled(journal):
    body = "Each worker takes a lease on a job and renews the lease while it runs."
    journal.add("decision", "Leases", body=body, paths="src/jobs/queue.py")
    journal.add("decision", "Hash passwords with argon2", body="It resists cracking.", paths="src")
    return journal


def test_the_body_counts(filled):
    assert not filled.similar("Locks")
    assert titles(filled.similar("Locks", body="A worker locks a job, and needs no lease.")) == ["Leases"]
    assert not filled.similar("Locks", body="The office door needs a new key, which the worker has.")


def test_the_same_file_names_nothing_by_itself_but_orders_what_is_alike(filled):
    assert not filled.similar("Locks", paths=["src/jobs/queue.py"])
    filled.add("decision", "Hash passwords with bcrypt", paths="lib/login.py")
    assert titles(filled.similar("Hash passwords with scrypt"))[0] == "Hash passwords with bcrypt"
    assert titles(filled.similar("Hash passwords with scrypt", paths="./src/a.py"))[0] == "Hash passwords with argon2"


def test_what_is_excluded_or_revised_is_not_named(filled):
    latest = filled.revise(filled.search("argon2")[0].id, scope="auth")
    assert [entry.id for entry in filled.similar("Hash passwords with scrypt")] == [latest.id]
    assert not filled.similar("Hash passwords with scrypt", excluding=[latest.id])


def test_a_reversed_entry_was_tried_until_it_is_reinstated(filled):
    tombstone = filled.reverse(filled.search("argon2")[0].id, "Too slow on phones")
    (tried,) = filled.tried("Hash passwords with scrypt")
    assert (tried.title, titles(tried.current)) == ("Hash passwords with argon2", ["Too slow on phones"])
    assert not filled.similar("Hash passwords with scrypt")
    assert not filled.tried("Leases")
    filled.supersede(tombstone.id)
    assert not filled.tried("Hash passwords with scrypt")
