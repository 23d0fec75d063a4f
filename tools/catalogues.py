"""Brings the gettext catalogues into line with the sentences that the code can show.

python -m tools.catalogues        adds an empty entry for each new sentence, and drops unused ones
python -m tools.catalogues sv     also starts a catalogue for Swedish
"""

import sys
from collections.abc import Iterable

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from edge.access.messages import Message
from edge.access.reasons import Reason
from edge.languages import ENGLISH, FOLDER, codes

_HEADER = "# What Foveagate says to visitors and members. A language model translated it."


def marked(pattern: str, method: str, function: str) -> list[str]:
    """Returns the sentences that these files of the package give to this function."""
    files = (
        file for file in FOLDER.parent.rglob(pattern) if f"{function}(" in file.read_text("utf-8")
    )
    found = (each for file in files for each in extract_from_file(method, file, {function: None}))
    return [str(sentence) for _, sentence, _, _ in found]


def in_python() -> list[str]:
    return marked("*.py", "python", "translatable")


def sentences() -> list[str]:
    hints = [reason.sentence for reason in Reason if reason.hint]
    answers = [message.view.text for message in Message]
    in_templates = marked("*.html", "jinja2.ext:babel_extract", "say")
    return sorted({*hints, *answers, *in_python(), *in_templates})


def update(code: str, wanted: Iterable[str]) -> list[str]:
    """Rewrites one catalogue, and returns the sentences that it has yet to translate."""
    path, old = FOLDER / f"{code}.po", Catalog()
    if path.exists():
        with path.open("rb") as file:
            old = read_po(file, abort_invalid=True)
    new = Catalog(
        code,
        header_comment=old.header_comment if path.exists() else _HEADER,
        project="Foveagate",
        version="1",
        msgid_bugs_address="none",
        creation_date=old.creation_date,
        revision_date=old.creation_date,
        last_translator=old.last_translator if path.exists() else "a language model",
        language_team="none",
        fuzzy=False,
    )
    for sentence in wanted:
        if sentence in old:
            new[sentence] = old[sentence]
        else:
            new.add(sentence, "")
    with path.open("wb") as file:
        write_po(file, new, width=0, no_location=True)
    return [str(each.id) for each in new if each.id and not each.string]


def main(new_codes: list[str]) -> None:
    wanted = sentences()
    for code in sorted({*codes(), *new_codes} - {ENGLISH}):
        for sentence in update(code, wanted):
            print(f"{code}.po lacks: {sentence}")


if __name__ == "__main__":
    main(sys.argv[1:])
