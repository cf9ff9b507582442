"""The classifier, the verdict, the report and its page."""
