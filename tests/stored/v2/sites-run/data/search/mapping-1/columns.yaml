# Each line takes a name of the source to one of the target, or to null for none.
# Correct it, and pass it to `hdatune search --mapping`. Every line is then fixed; what has no line is matched anew.
# A column in another unit:  "height": {to: "height_cm", factor: 2.54, offset: 0}
# One with other categories: "sex": {to: "gender", categories: {"1": "male", "2": "female"}}
format_version: 1
source: "site"
columns:
  "Age": "age"  # same name; values overlap 88%; correlations agree 1.00
  "Weight": "weight"  # same name; values overlap 72%
  "Pulse": "pulse"  # same name; values overlap 80%
  "Sugar": "sugar"  # same name; values overlap 73%
  "Pressure": "pressure"  # same name; values overlap 78%; correlations agree 1.00
labels:
  "ill": "ill"  # same name
  "well": "well"  # same name
# Only the target has: height
