from classifier.evaluation.levels import accuracy_by_level


def digits(number):
    return str(number)


def test_a_near_miss_is_right_at_the_levels_above_it():
    true, predicted = [(535,)] * 5, [(535,), (534,), (540,), (940,), ()]
    assert accuracy_by_level(true, predicted, digits) == [3 / 5, 2 / 5, 1 / 5]


def test_a_broad_class_stands_for_itself_below_its_level():
    assert accuracy_by_level([(5,), (5,), (53,)], [(5,), (53,), (5,)], digits) == [1, 1 / 3]


def test_a_flat_list_has_no_levels():
    assert accuracy_by_level([(1,), (2,)], [(1,), (1,)], digits) == accuracy_by_level([], [], digits) == []
