# Each line takes a name of the source to one of the target, or to null for none.
# Correct it, and pass it to `hdatune search --mapping`. Every line is then fixed: delete those that you are unsure of.
# An activity that you take to a name which the target has not shown is borrowed under that name.
format_version: 1
source: "old"
sensors:
  "bed": "S1"  # 0.98
  "flush": "flush"  # 1
  "shower": "shower"  # 0.97
  "sofa": "sofa"  # 1
  "stove": "S2"  # 0.97
activities:
  "Cook": "Cook"  # 0.98
  "Other_Activity": "Other_Activity"  # 0.97
  "Relax": "Relax"  # 0.98
  "Shower": "Shower"  # borrowed
  "Sleep": "Sleep"  # 0.9
  "Toilet": "Toilet"  # 0.98
