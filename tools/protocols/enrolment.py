"""Measures how well enrolment tells one person's photos from those of several."""

from collections.abc import Sequence
from itertools import chain

from edge.recognition.recogniser import Recogniser, Views
from edge.recognition.same_person import odd_ones_out
from edge.terminal import progress
from tools.datasets import Subject
from tools.protocols.rates import Rate
from tools.protocols.stills import enrolment_faces

MAX_TRIALS = 30


def mixed_folders(subjects: Sequence[Subject], recogniser: Recogniser) -> list[Rate]:
    """Tries each person's enrolment photos, alone and with those of the two people before them."""
    people = [
        list(enrolment_faces(subject.enrolment, recogniser).values())
        for subject in subjects[:MAX_TRIALS]
    ]
    good, one, two, three, pair = rates = [
        Rate("good photos refused as somebody else's"),
        Rate("one wrong photo of six refused"),
        Rate("two wrong photos of seven refused"),
        Rate("three people's photos refused"),
        Rate("two photos of two people refused"),
    ]
    for index, own in enumerate(progress(people, "people")):
        name, other, third = subjects[index].name, people[index - 1], people[index - 2]
        odd = odd_ones_out(own, [], recogniser)
        good.outcomes[name] = [place in odd for place in range(len(own))]
        trials: list[tuple[Rate, list[Views], list[Views]]] = [
            (one, own, other[:1]),
            (two, own, other[:2]),
            (three, [], list(chain(own[:3], other[:3], third[:3]))),
            (pair, [], own[:1] + other[:1]),
        ]
        for rate, right, wrong in trials:
            odd = odd_ones_out(right + wrong, [], recogniser)
            rate.add(name, odd >= set(range(len(right), len(right) + len(wrong))))
    return rates
