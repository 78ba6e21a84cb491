"""How good search is on public data: `python -m tests.bench.quality`, with ARX_TEST_DATA set.

It measures search as this user has it, so run it after `arx meaning off` and after `arx meaning on`.
"""

import json
import math
import os
import shutil
import statistics
import tomllib
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from arx_engine import Journal
from tests.exporting.sites import chromium, search
from tests.support import REPOSITORY, write_archive

OWN_QUESTIONS = tomllib.loads((REPOSITORY / "tests/search/questions.toml").read_text(encoding="utf-8"))


def cranfield_journal(data, project):
    lines = (data / "cranfield/corpus.jsonl").read_text(encoding="utf-8").splitlines()
    common = {"type": "decision", "date": "2026-01-01"}
    journal = Journal.open(project)
    journal.init()
    rows = map(json.loads, lines)
    write_archive(
        project, [common | {"id": f"doc-{r['_id']}", "title": r["title"], "content": r["text"]} for r in rows]
    )
    return journal


def ndcg(data, journal):
    """The mean nDCG@10 of Cranfield's queries, with its judgements taken as binary."""
    folder = data / "cranfield"
    judged = [row.split() for row in (folder / "qrels.tsv").read_text(encoding="utf-8").splitlines()[1:]]
    gains = []
    for query in map(json.loads, (folder / "queries.jsonl").read_text(encoding="utf-8").splitlines()):
        relevant = {f"doc-{document}" for number, document, _ in judged if number == query["_id"]}
        hits = journal.search(query["text"], limit=10, snippets=False)
        gain = sum(1 / math.log2(rank + 2) for rank, hit in enumerate(hits) if hit.id in relevant)
        gains.append(gain / sum(1 / math.log2(rank + 2) for rank in range(min(10, len(relevant)))))
    return statistics.mean(gains)


def adr_journals(data, folder, names=tuple(OWN_QUESTIONS)):
    """A journal for each public set of records."""
    journals = {}
    for name in names:
        shutil.copytree(data / "adr" / name, folder / name / "adr")
        journals[name] = Journal.open(folder / name)
        journals[name].import_adrs(folder / name / "adr")
    return journals


def shared_questions(data):
    rows = json.loads((data / "questions.json").read_text(encoding="utf-8"))
    return [(row["set"], row["question"], row["answers"]) for row in rows if row["answers"]]


def own(kind):
    """Our "questions" or "titles", each with its set and its answers."""
    return [(name, text, answers) for name, kinds in OWN_QUESTIONS.items() for text, answers in kinds[kind].items()]


def has_answer(journal, entries, answers):
    files = [PurePosixPath(journal.get(entry.id).extra.get("source", "")).name for entry in entries]
    return any(file.startswith(tuple(answers)) for file in files)


def in_top_three(journals, questions):
    """The share of `questions` with a right record among the first three hits."""
    return statistics.mean(
        has_answer(journals[name], journals[name].search(text, limit=3), answers)
        for name, text, answers in questions
        if name in journals
    )


def on_the_site(browser, journals, questions, folder):
    """The share of `questions` with a right record among the first three rows of the site's search."""
    found = []
    page = browser.new_page()
    for name, journal in journals.items():
        journal.site(folder / name)
        page.goto((folder / name / "search.html").as_uri())
        page.locator(".results .row").first.wait_for()
        for _, text, answers in (question for question in questions if question[0] == name):
            links = search(page, text).locator("a").evaluate_all("(links) => links.map((link) => link.pathname)")
            entries = [journal.get(PurePosixPath(link).stem) for link in links[:3]]
            found.append(has_answer(journal, entries, answers))
    page.close()
    return statistics.mean(found)


def same_subject(journals):
    """The share of restated titles whose record is named, and the share of new topics for which any is."""
    caught, alarms = [], []
    for name, title, answers in own("titles"):
        if name in journals:
            named = journals[name].similar(title)
            if answers:
                caught.append(has_answer(journals[name], named, answers))
            else:
                alarms.append(bool(named))
    return statistics.mean(caught), statistics.mean(alarms)


def main():
    data = Path(os.environ["ARX_TEST_DATA"])
    with TemporaryDirectory(prefix="arx-quality-") as folder, chromium() as browser:
        journals = adr_journals(data, Path(folder))
        cranfield = cranfield_journal(data, Path(folder))
        for journal in (*journals.values(), cranfield):
            journal.embed()
        print(f"nDCG@10 on Cranfield: {ndcg(data, cranfield):.3f}")
        for name, questions in (("questions.json", shared_questions(data)), ("questions.toml", own("questions"))):
            print(f"Top three, {len(questions)} questions of {name}: {in_top_three(journals, questions):.0%}")
            print(f"The same on the site: {on_the_site(browser, journals, questions, Path(folder) / 'sites'):.0%}")
        print("Same subject: {:.0%} caught, {:.0%} false alarms".format(*same_subject(journals)))


if __name__ == "__main__":
    main()
