"""The shapes in which values are stored, apart from the live classes, so that those are free to change.

Each module has a kind's stored types, as they are written today, and a `Format` that converts to and from a
live class by field name. A field that the two do not share is an error at the first write, never a loss.

- To add a field, give it a default here: the value that older records are to have.
- For any other change, edit the stored type and give the `Format` one more upgrade: a function that turns
  the version before, as plain dicts and lists, into this one. `tests/formats/` tries it on real old data.
"""
