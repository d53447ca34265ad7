"""Points for each raw answer: how they are learned, and how they find the nearest past clients."""
