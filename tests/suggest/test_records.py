"""The folders and logs of records that are offered for import."""

from tests.suggest.projects import change, titles

TABLE = (
    "# Decisions\n\n| ID | Decision | Why |\n|-|-|-|\n| D1 | Buy a van | It is far |\n| D2 | Sell rye | It keeps |\n"
)
BANK = "# Decision Log\n\n[2024-03-11 09:15:00] - Buy a van\n[2024-03-12 09:15:00] - Sell rye\n"


def test_tables_memory_banks_and_keps_are_offered_until_they_are_imported(repository, journal):
    files = {".gsd/DECISIONS.md": TABLE, "memory-bank/decisionLog.md": BANK, "memory-bank/progress.md": BANK}
    files |= {"keps/1-ovens/README.md": "# Ovens\n", "keps/1-ovens/kep.yaml": "kep-number: 1\nstatus: implemented\n"}
    change(repository, "Begin", files)
    assert sorted(titles(repository)) == [
        "Import 1 decision record from keps",
        "Import 2 decision records from .gsd/DECISIONS.md",
        "Import 2 decision records from memory-bank/decisionLog.md",
    ]
    for place in ("keps", ".gsd/DECISIONS.md", "memory-bank/decisionLog.md"):
        journal.import_adrs(repository / place)
    assert not titles(repository)


def test_an_index_and_a_template_are_not_offered(repository):
    index = TABLE.replace("Buy a van", "[Vans](vans.md)").replace("Sell rye", "[Rye](rye.md)")
    files = {"docs/decisions.md": index, "DECISIONS.md": "# Decisions\n\n- YYYY-MM-DD: What and why\n- [Add yours]\n"}
    change(repository, "Begin", files | {"templates/DECISIONS.md": TABLE.replace("D1", "D-XXX")})
    assert not titles(repository)
