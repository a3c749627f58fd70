"""Collections in rows and columns: CSV, TSV and workbooks."""
