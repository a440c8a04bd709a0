"""One reader for each file format. Each gives a `Sheet`."""

EXTENSIONS = ("csv", "tsv", "txt", "xlsx", "json", "jsonl", "data", "dat")
