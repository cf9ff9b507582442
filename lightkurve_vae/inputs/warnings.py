"""The form in which warnings travel from the door to a result."""

# Sentences by topic. Two methods that meet the same problem use one topic, so it is said once.
Warnings = dict[str, str]
