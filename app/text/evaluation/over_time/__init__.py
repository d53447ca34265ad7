"""Whether it is still true: outcomes over the years, case mix, and the form in practice."""
