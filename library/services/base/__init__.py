"""What every service stands on: errors, locks, the audit trail, work, jobs and health."""
