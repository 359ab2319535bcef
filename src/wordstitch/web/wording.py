"""The forms' words for options, and the library's messages put in those words."""

import re

LABELS = {
    "q": "Query",
    "words": "Query",
    "other": "Other query",
    "where": "Subcorpus",
    "periods": "Periods",
    "width": "Years a period",
    "step": "Years between starts",
    "by": "Groups by",
    "groups": "Groups",
    "unit": "Sampling unit",
    "no_names": "Leave out names",
    "min_count": "Fewest uses",
    "verdict": "Verdict",
    "near": "Near",
    "sense": "Sense",
    "sort": "Order",
    "sample": "Sample size",
    "seed": "Sample number",
    "span": "Context",
    "show": "Show field",
    "space": "Space",
    "text": "Sentence",
    "name": "Name",
    "force": "Replace it",
    "language": "Language",
    "text_field": "Text column",
    "date_field": "Date from",
    "id_field": "Document name from",
    "documents": "A document is",
    "metadata": "Metadata table",
    "encoding": "Encoding",
    "input_format": "Format",
    "date_order": "Order of dates",
    "sentences": "Sentences",
    "doc_separator": "Line between documents",
    "select": "XPath of a document",
    "tier": "Tiers",
    "columns": "Column names",
    "fields": "Fields to keep",
    "tokenizer": "Tokenizer",
    "pretokenized": "Split at spaces only",
    "keep_case": "Keep case",
    "no_clean": "Keep hyphens and running heads",
    "repeats": "Copies",
    "parts": "What to learn",
}
# What is in quotation marks is the user's own text, and what is in backticks is a command.
_FLAG = re.compile(r"""(?<!\w)'[^']*'|`[^`]*`|(?<![\w"-])--([a-z][a-z-]*)(?: [A-Z]{4,}\b)?""")


def in_form_words(message: str) -> str:
    """With a field's label in place of each flag."""

    def label(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        name = LABELS.get(found[1].replace("-", "_"))
        return f"“{name}”" if name else f"the command line's `--{found[1]}`"

    return _FLAG.sub(label, message)
