"""What the text in a column stands for: ids, codes and dates."""
