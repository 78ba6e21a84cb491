from .exporting.site_report import SiteReport
from .git.work_tree import project_files
from .journal import RESUME_BUDGET, Journal
from .meaning.status import MeaningStatus
from .model.changes import Changes
from .model.choices import CONDITIONS, ORDERS
from .model.entry import Effects, EndedRule, Entry, Fact, Fork, Ground, Grounds, Lineage
from .model.errors import (
    ArxError,
    GitError,
    InvalidInputError,
    ProtectedError,
    SecretError,
    StaleEntryError,
    StorageError,
    TooOldError,
    UnknownEntryError,
)
from .model.fields import CARRIED, LINKS
from .model.findings import Check, Finding
from .model.hits import Hit, Results
from .model.ids import ID_PATTERN
from .model.import_report import ImportReport
from .model.limits import COMPACT_DAYS
from .model.markdown_parser import parse_markdown
from .model.problem import Problem
from .model.provenance import Provenance
from .model.reports import AGEING_DAYS, Compaction, Diagnosis, Overview, Redaction, Review
from .model.results import Filters, Listed, Page
from .model.sources import linked_source
from .model.summary import RESOLVABLE, STATES, TYPES, Summary
from .model.text import counted, json_text, one_line, printable, without_data_uris
from .search.query import FILTER_NAMES, filter_values, with_filter
from .storage.checkpoint import STATUSES, Checkpoint
from .storage.disk import write_file
from .storage.drafts import drafts_folder
from .storage.root import find_root, superprojects
from .storage.text import decode, skimmed
from .writing.request import Defaults

__all__ = [
    "AGEING_DAYS",
    "CARRIED",
    "COMPACT_DAYS",
    "CONDITIONS",
    "FILTER_NAMES",
    "ID_PATTERN",
    "LINKS",
    "ORDERS",
    "RESOLVABLE",
    "RESUME_BUDGET",
    "STATES",
    "STATUSES",
    "TYPES",
    "ArxError",
    "Changes",
    "Check",
    "Checkpoint",
    "Compaction",
    "Defaults",
    "Diagnosis",
    "Effects",
    "EndedRule",
    "Entry",
    "Fact",
    "Filters",
    "Finding",
    "Fork",
    "GitError",
    "Ground",
    "Grounds",
    "Hit",
    "ImportReport",
    "InvalidInputError",
    "Journal",
    "Lineage",
    "Listed",
    "MeaningStatus",
    "Overview",
    "Page",
    "Problem",
    "ProtectedError",
    "Provenance",
    "Redaction",
    "Results",
    "Review",
    "SecretError",
    "SiteReport",
    "StaleEntryError",
    "StorageError",
    "Summary",
    "TooOldError",
    "UnknownEntryError",
    "counted",
    "decode",
    "drafts_folder",
    "filter_values",
    "find_root",
    "json_text",
    "linked_source",
    "one_line",
    "parse_markdown",
    "printable",
    "project_files",
    "skimmed",
    "superprojects",
    "with_filter",
    "without_data_uris",
    "write_file",
]
