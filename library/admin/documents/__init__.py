"""Pages for finding, reading, editing and exporting documents."""
