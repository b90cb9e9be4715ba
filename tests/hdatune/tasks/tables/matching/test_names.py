import pytest

from hdatune.tasks.tables.matching.categories import match_values
from hdatune.tasks.tables.matching.labels import match_labels
from hdatune.tasks.tables.matching.names import Likeness, Name, likeness

COLUMNS = {
    Likeness.SAME: "maxHeartRate=max_heart_rate; MAX-HR=maxhr; Âge=age; pH=PH; ＡＧＥ=age; Пол=пол",
    Likeness.SAME_MEANING: """heart rate, max=max_heart_rate; Weight (kg)=weight_lbs; Größe=Groesse;
        gender=Sex; 年齢=age; Chol [mg/dL]=chol; height in cm=Height; sex (1 = male)=sex;
        num_children=# children; temp_f=Temp (°C)""",
    Likeness.WELL_ABBREVIATED: "Max HR=max_heart_rate; MaxHR=maximum heart rate; rest_bp=Resting blood pressure",
    Likeness.ABBREVIATED: "chol=Cholesterol; BMI=body mass index; cholestrol=cholesterol; sulfates=sulphates",
    Likeness.PARTLY: "blood pressure=resting blood pressure; angina=exercise_angina",
    Likeness.NONE: """max_hr=min_hr; heart rate=max heart rate; pay_1=pay_2; a1_b2=a2_b1; capital_gain=capital_loss;
        income=spouse income; debt to income=income to debt; vitamin_c=vitamin_d; birth_year=birth_month; cd4+=cd4-;
        systolic=diastolic; height=weight; hours per week=hours per day; inflow=outflow; male=female; hr_min=hr_max""",
}


@pytest.mark.parametrize("expected", COLUMNS)
def test_column_names(expected):
    for pair in COLUMNS[expected].split(";"):
        a, b = map(Name.of_column, pair.strip().rsplit("=", 1))
        assert likeness(a, b) == likeness(b, a) == expected, pair


@pytest.mark.parametrize(
    ("header", "unit"),
    [("Weight (lbs)", "pounds"), ("heightCm", "cm"), ("BP mm Hg", "mmHg"), ("T [℃]", "°C"), ("vitamin_c", None)],
)
def test_units_in_headers(header, unit):
    assert getattr(Name.of_column(header).unit, "name", None) == unit


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("M|F", "Female|Male", "Male|Female"),
        ("männlich|weiblich", "f|m", "m|f"),
        ("0|1", "Yes|No", "No|Yes"),
        ("True|False", "N|Y", "Y|N"),
        ("-1|1", "0|1", "0|1"),
        ("smoker|non-smoker", "no|yes", "yes|no"),
        ("Iris-setosa|Iris-virginica", "setosa|virginica", "setosa|virginica"),
        ("<=50K.|>50K.", ">50k|<=50k", "<=50k|>50k"),
        ("A+|A-|AB+", "a-|ab+|a+", "a+|a-|ab+"),
        ("Never-married|Div.", "divorced|single|widowed", "single|divorced"),
        ("1|2", "yes|no", "|"),
        ("M|S|D", "male|female", "||"),
        ("mar|sep", "married|maroon|separated", "|separated"),
        ("class 1|class 2", "class 2|class 3", "|class 2"),
        ("typical|atypical", "atypical|none", "|atypical"),
    ],
)
def test_categories(ours, theirs, expected):
    found = match_values(ours.split("|"), theirs.split("|"))
    assert "|".join(found.get(name, "") for name in ours.split("|")) == expected


@pytest.mark.parametrize(
    ("ours", "theirs", "expected", "is_doubted"),
    [
        ("sick|Healthy", "disease|healthy", "disease|healthy", False),
        ("B|M", "benign|malignant", "benign|malignant", False),
        ("0|1", "disease|healthy", "healthy|disease", True),
        ("absent|present", "heart disease|normal", "normal|heart disease", True),
        ("no disease|disease", "sick|well", "well|sick", True),
        ("ham|spam", "not spam|spam", "not spam|spam", True),
        ("cat|dog", "bird|cat", "cat|dog", False),
        ("fraud|legit", "disease|healthy", "fraud|legit", False),
        ("0|1", "left|right", "0|1", False),
        ("a|b", "", "a|b", False),
    ],
)
def test_labels(ours, theirs, expected, is_doubted):
    matches = match_labels(ours.split("|"), [*filter(None, theirs.split("|"))])
    assert "|".join(match.target for match in matches) == expected
    assert any(match.doubt for match in matches) == is_doubted


def test_a_final_sign_may_follow_a_space():
    assert match_values(["HER2+", "HER2-"], ["her2 -", "her2 +"]) == {"HER2+": "her2 +", "HER2-": "her2 -"}
