"""What the library runs on: the data folder, the store of files, the broker and the log."""
