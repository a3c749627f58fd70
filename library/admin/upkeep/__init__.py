"""Pages for backups, jobs and the audit trail."""
