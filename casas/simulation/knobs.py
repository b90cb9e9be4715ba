K = dict(len=0.4, dawdle=1.0, rise_sd=0.6, meal_sd=0.9, late=0.4, trip=0.04, link=0.7, drop=0.08, cross=0.02, stray=0.002, ghost=0.0003, fit=0.8, fit_sd=0.4,
 cover=0.7, near=0.15, residents=48, days=2, couples=0.0, rhythm=1, door=0.7, unknown=3, bg=1.5, rep=6, range=10, slack=0.5, meals=1)
