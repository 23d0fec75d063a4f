"""One person's faces are judged together."""

from edge.vision.legibility import legible_among


def test_a_mask_that_shows_in_one_photo_of_five_puts_the_others_in_doubt():
    assert legible_among([2, -0.2, -3, -4, -7]) == [False, False, False, False, True]


def test_one_bad_photo_among_many_does_not():
    assert legible_among([2, *[-3] * 9]) == [False, *[True] * 9]
