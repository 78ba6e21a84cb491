"""Statuses, links and dates in each language, translations, and a project's own words."""

import tomllib
from pathlib import Path

import pytest

import arx_engine
from arx_engine import InvalidInputError
from tests.importing.records import PROSE, by_source, nygard, pairs, tombstoned, write_records

LINK = {("0002-a", "0007-b")}


@pytest.fixture
def run(journal, project):
    def run(old="", new=""):
        files = {"0002-a.md": f"# ADR-0002: A\n\n{old}\n\n{PROSE}", "0007-b.md": f"# ADR-0007: B\n\n{new}\n\n{PROSE}"}
        return journal.import_adrs(write_records(project, files), dry_run=True)

    return run


@pytest.mark.parametrize(
    ("label", "holding", "proposed", "deferred", "dead"),
    [
        ("Status", "Angenommen", "Entwurf", "zurückgestellt", "verworfen"),
        ("Stand", "gilt", "vorgeschlagen", "vertagt", "überholt"),
        ("Statut ", "Acceptée", "Proposé", "reportée", "dépréciée"),
        ("État", "en vigueur", "brouillon", "en suspens", "rejete"),
        ("Estado", "Aceptada", "Propuesto", "aplazada", "Obsoleto"),
        ("Situação", "Aceito", "Proposta", "adiado", "Descontinuada"),
        ("ステータス", "承認済み", "提案中", "保留", "却下"),
        ("状態", "採用（Accepted）", "草案", "延期", "非推奨"),
        ("状态", "已采纳", "提议", "搁置", "已废弃"),
        ("狀態", "已接受", "草稿", "暫緩", "已廢棄"),
        ("Status / Estado", "Accepted", "Borrador", "On hold", "Rechazado"),
    ],
)
def test_statuses(journal, project, label, holding, proposed, deferred, dead):
    layouts = ["- **{}:** {}", "## {}\n\n{}", "| {} | {} |\n|-|-|", "{}：{}"]
    words = [holding, proposed, deferred, dead]
    files = {f"{n}-x.md": f"# X\n\n{layouts[n].format(label, words[n])}\n\n{PROSE}" for n in range(4)}
    report = journal.import_adrs(write_records(project, files), dry_run=True)
    assert [entry.type for entry in report.imported] == ["decision", "proposal", "defer", "decision", "tombstone"]
    assert not report.unresolved


@pytest.mark.parametrize(
    ("kind", "side", "text"),
    [
        ("supersedes", "old", "Status: abgelöst durch [ADR-0007](0007-b.md)\nLöst ab: –"),
        ("supersedes", "old", "Status: wurde am 3.4.2024 durch ADR-7 ersetzt"),
        ("supersedes", "old", "Status: Überholt\nErsetzt-durch: ADR-7"),
        ("supersedes", "new", "Status: angenommen, ersetzt ADR-2"),
        ("supersedes", "new", "Dieses ADR löst ADR-2 ab."),
        ("amends", "old", "Status: angenommen, teilweise abgelöst durch ADR-7"),
        ("amends", "old", "Status: akzeptiert · Entscheidung 3 ersetzt durch ADR-7"),
        ("amends", "new", "**Löst ab:** ADR 0002 Punkt 4"),
        ("rests_on", "new", "Baut auf ADR-2 auf."),
        ("supersedes", "old", "**Statut** : Remplacée par l'ADR-7 le 2 mai 2024."),
        ("supersedes", "new", "Statut : accepté, remplace l'ADR 0002"),
        ("amends", "old", "Statut : en vigueur — amendée par ADR-7"),
        ("rests_on", "new", "- **S'appuie sur** : [ADR-0002](0002-a.md)"),
        ("supersedes", "old", "Fecha: 2024-01-01 · Autor: equipo · Estado: Sustituida por ADR-7"),
        ("supersedes", "new", "Reemplaza a: ADR-2\nReemplazado por: —"),
        ("amends", "new", "Reemplaza a: en parte, ADR-2"),
        ("rests_on", "new", "Depende de: ADR-2"),
        ("supersedes", "old", "Estado: substituída pela ADR 0007"),
        ("amends", "old", "Status: substituída pela ADR 0007 na parte de filas"),
        ("amends", "new", "Status: aceita. Substitui a ADR-2 na regra de prazos."),
        ("supersedes", "old", "ステータス: 置換済み（ADR-0007）"),
        ("supersedes", "old", "状態: 廃止（後継 [[0007-b]]）"),
        ("supersedes", "old", "状態: [ADR 0007](0007-b.md) により置き換えられた"),
        ("supersedes", "new", "本ADRはADR-0002を置き換える。"),
        ("amends", "old", "ステータス: 採用（上限の値は ADR-0007 により置き換え）"),
        ("amends", "new", "ADR-0002 のうち配達の部分を置き換える。"),
        ("rests_on", "new", "ADR-0002 を前提とする。"),
        ("supersedes", "old", "状态：已被 ADR 0007 取代（2024-05-01）"),
        ("supersedes", "old", "状态：已废弃，由ADR-0007替代"),
        ("supersedes", "new", "取代：ADR 0002"),
        ("amends", "old", "状态：已接受，部分被 ADR-0007 取代"),
        ("amends", "new", "取代：ADR-0002 第 3 条"),
        ("rests_on", "new", "依赖：ADR-0002"),
        ("amends", "old", "> 2024-05-01 部分被 ADR-0007 取代：改用货车。"),
        ("supersedes", "old", "Status: durch ADR-7 ersetzt: das Fax ist weg"),
        ("amends", "old", "Estado: sustituida en el reparto por ADR-7"),
        ("supersedes", "old", "Estado: sustituida en la versión 2 por ADR-7"),
        ("supersedes", "old", "Status: superseded in practice by ADR-7"),
        ("amends", "old", "The noon round of this ADR has been superseded by ADR-7."),
        ("amends", "new", "ADR-0002 は配達を決めた。この記録は、ADR-0002 の昼の部分だけを置き換える。"),
        ("supersedes", "new", "Date: 2024-05-01 (supersedes ADR-2)"),
        ("supersedes", "new", "**Consequences:** Supersedes ADR-2."),
        ("supersedes", "new", "**Reverses:** ADR-2"),
    ],
)
def test_links(run, kind, side, text):
    report = run(**{side: text})
    assert (pairs(report, kind), len(report.linked), tombstoned(report)) == (LINK, 1, set())


@pytest.mark.parametrize(
    ("status", "types"),
    [
        *((word, ["decision", "tombstone"]) for word in ("Removed", "Entfernt", "Supprimée", "Eliminada", "已移除")),
        *((word, ["proposal"]) for word in ("Exploratory", "In Klärung", "À discuter", "Por decidir", "検討")),
        ("Accepted (historical)", ["decision"]),
        ("Accepted. Removed: the fax", ["decision"]),
        ("Proposed (implemented)", ["proposal"]),
        ("Proposed, partly implemented", ["proposal"]),
        ("Proposed. Amended on Monday", ["proposal"]),
        ("Proposed (accepted 2024-05-01)", ["decision"]),
    ],
)
def test_a_word_counts_by_where_it_stands(run, status, types):
    report = run(old=f"Status: {status}")
    assert [entry.type for entry in report.imported if "0002" in entry.source] == types
    assert not report.unresolved


def test_one_verb_takes_one_record_whole_and_another_in_part(journal, project):
    files = {
        "1-a.md": nygard("A"),
        "2-b.md": nygard("B"),
        "3-c.md": nygard("C", "Sustituye a ADR-1 y en parte a ADR-2"),
    }
    report = journal.import_adrs(write_records(project, files), dry_run=True)
    assert (pairs(report), pairs(report, "amends")) == ({("1-a", "3-c")}, {("2-b", "3-c")})


@pytest.mark.parametrize(
    "text",
    [
        "Status: angenommen\nErsetzt durch: keine\nErgänzt: ADR-2",
        "Dieses ADR ersetzt nicht ADR-2.",
        "Cette décision ne remplace pas l'ADR-2.",
        "Esta decisión no reemplaza a ADR-2.",
        "Substitui: nenhum · Substituído por: nenhum · Relacionado: ADR-2",
        "本ADRはADR-0002を置き換えない。",
        "本决策不取代 ADR-0002。",
    ],
)
def test_a_denial_is_no_link(run, text):
    report = run(new=text)
    assert (report.linked, tombstoned(report)) == ((), set())


@pytest.mark.parametrize(
    "head",
    [
        "Datum: 4.3.2021",
        "Date: 04.03.2021",
        "Datum: 4. März 2021",
        "Date : 4 mars 2021",
        "Fecha: 4 de marzo de 2021",
        "Fecha: 04/03/2021",
        "Data: 4 de março de 2021",
        "日付: 2021年3月4日",
        "日期：2021 年 3 月 4 日",
        "Date: 04-March-2021",
    ],
)
def test_dates(run, head):
    assert run(old=head).imported[0].date[:10] == "2021-03-04"


@pytest.mark.parametrize(
    "head", ["Status: Mothballed", "Статус: отклонено", "## Status\n\nAsk the board.", "Status: TBD"]
)
def test_a_status_that_is_not_understood_is_reported(run, head):
    [doubt] = run(old=head).unresolved
    assert doubt.source == "docs/adr/0002-a.md"
    assert "not understood" in doubt.reason and doubt.text in head


def write_vocabulary(project, text):
    (project / ".arx").mkdir(exist_ok=True)
    (project / ".arx/vocabulary.toml").write_text(text, encoding="utf-8")


def test_a_project_adds_its_own_words_and_the_next_import_corrects_itself(journal, project):
    files = {
        "1-a.md": nygard("A", "Mothballed"),
        "2-b.md": nygard("B"),
        "3-c.md": nygard("C", "Archived\n\nVervangt ADR-2"),
    }
    write_vocabulary(project, '[status]\naccepted = ["archived"]')
    assert not tombstoned(journal.import_adrs(write_records(project, files)))
    own = '[status]\naccepted = ["archived"]\ndeprecated = ["mothball(ed|s)"]\n[links]\nsupersedes = ["vervangt"]'
    write_vocabulary(project, own)
    report = journal.import_adrs()
    assert (tombstoned(report), pairs(report), report.unresolved) == ({"1-a"}, {("2-b", "3-c")}, ())
    assert not journal.doctor().problems


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[status", "is not TOML.*line 1|is not TOML.*end of document"),
        ("[statuses]", r"not one of the tables \[status\]"),
        ('[status]\ndead = ["x"]', "has no list 'dead'; use proposed"),
        ('[status]\nrejected = "x"', "must be a list"),
    ],
)
def test_a_bad_vocabulary_is_refused(run, project, text, cause):
    write_vocabulary(project, text)
    with pytest.raises(InvalidInputError, match=f"vocabulary.toml.*(?:{cause})"):
        run()


def test_the_manual_names_every_list_of_the_vocabulary():
    package = Path(arx_engine.__file__).parent
    manual = (Path(__file__).parents[2] / "docs/importing.md").read_text(encoding="utf-8")
    for path in (package / "adr/languages").glob("*.toml"):
        for lists in tomllib.loads(path.read_text(encoding="utf-8")).values():
            assert [kind for kind in lists if f"`{kind}`" not in manual] == []


@pytest.mark.parametrize(
    "names",
    [
        ("001-fax.en.md", "001-fax.fr.md", "002-form.en.md", "002-form.fr.md"),
        ("001-fax.md", "001-fax_zh-CN.md", "002-form.md", "002-form_zh-CN.md"),
        ("en/001-fax.md", "de/001-telefax.md", "en/002-form.md", "de/002-formular.md"),
        ("001-fax.md", "ja/001-fax.md", "002-form.md", "ja/002-form.md"),
    ],
)
def test_translations_are_one_entry(journal, project, names):
    texts = [nygard("Fax"), nygard("Télécopie", "Remplacé par ADR-002"), nygard("Form"), nygard("Formulaire")]
    report = journal.import_adrs(write_records(project, dict(zip(names, texts, strict=True))))
    assert [(entry.title, entry.state, entry.scope) for entry in journal.list()] == [
        ("Form", "active", None),
        ("Fax", "superseded", None),
    ]
    assert all("translation" in skipped.reason for skipped in report.skipped)
    assert not journal.import_adrs().imported


def test_a_translation_that_came_first_keeps_its_entry(journal, project):
    journal.import_adrs(write_records(project, {"001-fax.fr.md": nygard("Télécopie")}))
    assert not journal.import_adrs(write_records(project, {"001-fax.en.md": nygard("Fax")})).imported


def test_a_name_may_only_look_like_a_translation(journal, project):
    journal.import_adrs(write_records(project, {"003-use-es.md": nygard("Search"), "003-logs.md": nygard("Logs")}))
    assert by_source(journal).keys() == {"003-use-es", "003-logs"}
