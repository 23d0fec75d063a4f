import numpy as np

from tools.protocols.tradeoff import Tradeoff


def test_a_wrong_first_choice_is_missed_at_any_threshold():
    similarity = np.array([[0.9, 0.1], [0.5, 0.2], [0.3, 0.8], [0.6, 0.4]])
    tradeoff = Tradeoff()
    tradeoff.add(similarity, np.array([0, 0, 1, 1]), np.full(4, True), lambda scores: scores)
    assert [tradeoff.at(threshold) for threshold in (0, 0.25, 0.7)] == [
        (1, 0.25),
        (0.5, 0.25),
        (0, 0.5),
    ]
    assert [tradeoff.missed_at(admitted) for admitted in (0, 0.25)] == [0.5, 0.25]
