"""KNN and the other methods, the reference that they predict from, and the result."""
