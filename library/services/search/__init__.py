"""Finding, listing and exporting documents."""
