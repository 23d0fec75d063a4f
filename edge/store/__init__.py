"""The SQLite store, and all the SQL. `store.Store` has one attribute for each subject."""
