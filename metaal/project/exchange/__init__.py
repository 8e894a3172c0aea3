"""People's files, and a project: the data that comes in, the answers, and all that goes out."""
