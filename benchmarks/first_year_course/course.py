"""Five first-year questions, declared as plainly as can be: a reference and one source of cases each.

The questions are those of the Refactory data set, which `benchmarks/refactory.py` credits.
"""

from grader.course import Assignment, Course, Exercise

MONTHS = ["January", "February", "May", "June", "July"]
DAYS = ["1", "2", "10", "14", "15", "16"]


def search(x, seq):
    for place, item in enumerate(seq):
        if x <= item:
            return place
    return len(seq)


def unique_day(day, possible_birthdays):
    return [other for _, other in possible_birthdays].count(day) == 1


def unique_month(month, possible_birthdays):
    return [other for other, _ in possible_birthdays].count(month) == 1


def contains_unique_day(month, possible_birthdays):
    return any(other == month and unique_day(day, possible_birthdays) for other, day in possible_birthdays)


def remove_extras(lst):
    return list(dict.fromkeys(lst))


def sort_age(lst):
    return sorted(lst, key=lambda person: person[1], reverse=True)


def top_k(lst, k):
    return sorted(lst, reverse=True)[:k]


def numbers(rng):
    return rng.integers(-9, 10, rng.integers(0, 9)).tolist()


def number_and_sorted(rng):
    seq = sorted(numbers(rng))
    return int(rng.integers(-11, 12)), tuple(seq) if rng.random() < 0.5 else seq


def birthdays(rng):
    dates = [(month, day) for month in MONTHS for day in DAYS]
    return tuple(dates[place] for place in rng.permutation(len(dates))[: rng.integers(1, 9)])


def day_and_birthdays(rng):
    return str(rng.choice(DAYS)), birthdays(rng)


def month_and_birthdays(rng):
    return str(rng.choice(MONTHS)), birthdays(rng)


def people(rng):
    ages = rng.permutation(range(1, 80))[: rng.integers(0, 9)].tolist()
    return ([(str(rng.choice(["M", "F"])), age) for age in ages],)


def numbers_and_count(rng):
    lst = numbers(rng)
    return lst, int(rng.integers(0, len(lst) + 1))


QUESTIONS = [
    [Exercise(search, 1, "Return the first place at which x fits in the sorted seq.", number_and_sorted)],
    [
        Exercise(unique_day, 1, "Does exactly one birthday have this day?", day_and_birthdays),
        Exercise(unique_month, 1, "Does exactly one birthday have this month?", month_and_birthdays),
        Exercise(contains_unique_day, 1, "Has this month a birthday on a unique day?", month_and_birthdays),
    ],
    [Exercise(remove_extras, 1, "Return a list without the repeats.", lambda rng: (numbers(rng),))],
    [Exercise(sort_age, 1, "Return the (gender, age) pairs, oldest first. The ages differ.", people)],
    [Exercise(top_k, 1, "Return the k greatest numbers, greatest first.", numbers_and_count)],
]

course = Course(
    [Assignment(f"question_{n}", f"Question {n}", exercises) for n, exercises in enumerate(QUESTIONS, 1)],
    libraries=[],
)
