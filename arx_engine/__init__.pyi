from .adr.report import ImportReport
from .arguments import CONDITIONS, ORDERS
from .check.change_report import Changes
from .check.report import Check, Finding
from .entry import Effects, EndedRule, Entry, Fact, Fork, Ground, Grounds, Lineage
from .errors import (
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
from .export.site_report import SiteReport
from .fields import CARRIED, LINKS
from .git.provenance import Provenance
from .git.work_tree import project_files
from .journal import RESUME_BUDGET, Journal
from .limits import COMPACT_DAYS
from .meaning.embedder import MeaningStatus
from .model.hits import Hit, Results
from .model.reports import AGEING_DAYS, Compaction, Diagnosis, Overview, Redaction, Review
from .model.results import Filters, Listed, Page
from .model.summary import RESOLVABLE, STATES, TYPES, Summary
from .operations import OPERATIONS, Operation, Parameter, assistant_operations, same_subject
from .problem import Problem
from .search.query import FILTER_NAMES, filter_values, with_filter
from .storage.checkpoint import STATUSES, Checkpoint
from .storage.disk import drafts_folder, write_file
from .storage.root import find_root, superprojects
from .text.clean import counted, json_text, one_line, printable, without_data_uris
from .text.encoding import decode, skimmed
from .text.ids import ID_PATTERN
from .text.markdown_parser import parse_markdown
from .text.sources import linked_source
from .write.request import Defaults

__all__ = [
    "AGEING_DAYS",
    "CARRIED",
    "COMPACT_DAYS",
    "CONDITIONS",
    "FILTER_NAMES",
    "ID_PATTERN",
    "LINKS",
    "OPERATIONS",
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
    "Operation",
    "Overview",
    "Page",
    "Parameter",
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
    "assistant_operations",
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
    "same_subject",
    "skimmed",
    "superprojects",
    "with_filter",
    "without_data_uris",
    "write_file",
]
