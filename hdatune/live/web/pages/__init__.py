"""A module a page. `show` gives what its template needs, and `submit` takes its form and says where to go next."""

from hdatune.live.web.pages import activities, correct, data, day, days, now, questions, sensor, sensors, week

PAGES = {
    page.__name__.rpartition(".")[2]: page
    for page in (now, days, day, correct, questions, week, sensors, sensor, activities, data)
}
