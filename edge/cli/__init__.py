"""The `foveagate` command.

Every module that declares commands is imported for `--help`, and for `lock` after a crash. Each
function there therefore imports the rest of `edge` for itself. `demo`, `enrol`, `members` and
`spoof` declare none, and hold the longer dialogues.
"""
