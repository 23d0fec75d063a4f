"""The SQLite store, and all the SQL. `store.Store` has one repository for each kind of data."""
