name: The Tavern
spaces: [taproom]
characters:
  player: {type: user, space: taproom}
  mara: {name: Mara, space: taproom}
things: [key, well]
predicates:
  hidden-in: {cardinality: one}
facts:
  - {claim: key hidden-in well, known_by: [player]}
actions:
  - id: borrow-a-rope
    who: [player]
    if: [{with: $x}, key hidden-in well]
    once: true
    text: $me borrows a rope from $x.
