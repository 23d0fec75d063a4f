"""The backup, gallery and spreadsheet files. No policy is decided here."""
