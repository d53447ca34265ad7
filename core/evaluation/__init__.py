"""How well each method predicts clients that it has not seen: the paper's analysis, on any cohort."""
