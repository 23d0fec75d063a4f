from edge.access.keypad import DIGITS_SECONDS, TEST_SECONDS, KeyTest


def test_it_ends_by_itself_but_not_in_the_middle_of_an_entry():
    test = KeyTest(0)
    assert [test.is_running(TEST_SECONDS + late) for late in (-1, 0)] == [True, False]
    test.press("1")
    assert [test.is_running(TEST_SECONDS + late) for late in (0, DIGITS_SECONDS)] == [True, False]
