"""Downloads into the user's cache directory, which all home directories share."""
