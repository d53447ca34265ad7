"""Cohort files, in and out.

A file becomes a Grid of text, whose columns are matched to the instrument and read into a Cohort.
Each column is read once for each distinct value in it, not once for each row.
"""
