"""Whatever an admin decides is a stamped record, and of two records the later one holds."""
