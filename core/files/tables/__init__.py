"""Every format becomes the same table of text here, before anything is made of what it says."""
