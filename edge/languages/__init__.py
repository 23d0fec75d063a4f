"""The languages of all that a visitor or a member reads. Each but English has a catalogue here."""

from pathlib import Path

FOLDER = Path(__file__).parent
ENGLISH = "en"  # whose sentences are the catalogues' keys


def codes() -> list[str]:
    return [ENGLISH, *sorted(file.stem for file in FOLDER.glob("*.po"))]


def translatable(sentence: str) -> str:
    """Marks a sentence for the catalogues. The screen translates it when it is shown."""
    return sentence
