"""A body of some 1,000 words on baking, with a passage on another subject near its end."""

DEEP = "The apprentice feeds our kitten every morning, and takes the animal to the vet."

_ROUTINE = (
    "On day {day} the dough is mixed before dawn and left to rise beside oven {day}. The loaves are shaped by hand,"
    " dusted with flour and baked until their crust is dark. Trays are scraped and stacked once they have cooled."
)


def long_body(joint):
    parts = [_ROUTINE.format(day=day) for day in range(25)]
    deep = f"{DEEP} Her pet sleeps in the yard, and its bowl and litter are kept there, well away from any food."
    return joint.join([*parts[:22], deep, *parts[22:]])
