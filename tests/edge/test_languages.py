"""The catalogues. `python -m tools.catalogues` adds the entries that they lack."""

import re
import shutil

import pytest

from edge import languages
from edge.config import parse_config
from edge.errors import UsageError
from edge.languages.catalogues import language
from tools import catalogues

SHIPPED = ["en", "ar", "de", "es", "fr", "it", "ja", "nl", "pl", "pt", "tr", "zh"]


@pytest.fixture(scope="module")
def sentences():
    return catalogues.sentences()


def test_sentences_are_found_in_the_tables_the_code_and_the_templates(sentences):
    expected = {"Come closer", "A PIN has six digits", "Turn a little to your left", "Come in"}
    assert expected <= set(sentences)
    assert any(each.startswith("Your PIN is") for each in sentences)


@pytest.mark.parametrize("code", languages.codes()[1:])
def test_a_catalogue_translates_every_sentence_and_no_other(sentences, code):
    translations = language(code).translations
    assert set(sentences) ^ set(translations) == set(), "run `python -m tools.catalogues`"
    for english, translated in translations.items():
        assert translated != english
        assert re.findall(r"%\S{,9}", translated.replace(")s", ")s ")) == re.findall(
            r"%\(\w+\)s", english
        )


def test_each_language_has_its_own_name_and_direction():
    assert set(SHIPPED) <= set(languages.codes())
    described = {code: language(code)[1:3] for code in ("en", "fr", "ar")}
    assert described == {
        "en": ("English", "ltr"),
        "fr": ("Français", "ltr"),
        "ar": ("العربية", "rtl"),
    }


def test_the_tool_adds_what_is_new_and_keeps_what_is_translated(tmp_path, monkeypatch, sentences):
    shutil.copy(languages.FOLDER / "de.po", tmp_path)
    monkeypatch.setattr(catalogues, "FOLDER", tmp_path)
    assert catalogues.update("de", ["Mind the step", "Come in"]) == ["Mind the step"]
    text = (tmp_path / "de.po").read_text("utf-8")
    assert ("Bitte eintreten" in text, "Willkommen" in text) == (True, False)
    assert catalogues.update("sv", sentences) == sentences


@pytest.mark.parametrize(
    ("written", "read"), [('"de"', ("de",)), ('["FR", "en", "fr"]', ("fr", "en"))]
)
def test_the_configuration_takes_one_language_or_several(written, read):
    assert parse_config(f"[web]\nlanguage = {written}", "door.toml").web.language == read


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('language = "German"', 'web.language: write one of "en", "ar", "de"'),
        ("language = []", "web.language: write one of"),
        ('language = ["de", "en"]\nnotice = { de = "Hallo" }', 'no text for the language "en"'),
        (f'notice = {{ en = "{"x" * 201}" }}', "at most 200 characters"),
        ("notice = 3", "web.notice: write a text"),
    ],
)
def test_a_language_or_a_notice_that_cannot_be_shown_is_refused(text, said):
    with pytest.raises(UsageError, match=said):
        parse_config(f"[web]\n{text}", "door.toml")
