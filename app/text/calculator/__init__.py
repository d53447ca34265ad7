"""The calculator in words: each topic's result as Findings, and the scenarios that it starts from."""
