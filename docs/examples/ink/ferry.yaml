name: The Night Ferry
default_trust: 0.8
whim: 0
spaces: [inn]
characters:
  you: {type: user, space: inn}
  wren: {name: Wren, space: inn, traits: {honesty: 0.2}}
  osk: {name: Osk, space: inn, traits: {honesty: 1}}
  hale: {name: Sergeant Hale}
things: [letter, pedlar, boat, weir, mill]
predicates:
  carried-by: {cardinality: one}
  moored-at: {cardinality: one}
facts:
  - {claim: letter carried-by you, known_by: [you]}
  - {claim: boat moored-at weir, known_by: [wren]}

script:
  - at: 0
    relate: {character: osk, toward: you, trust: 0.2}
  - at: 0
    commit:
      holdings:
        - {holder: osk, claim: letter carried-by you, confidence: 0.6, acquired: {how: witnessed}}

goals:
  - id: misdirect
    who: [wren]
    unless: [letter carried-by you]
    want: you thinks boat moored-at mill
    weight: 8
    text: send strangers the wrong way
  - id: shield
    who: [wren]
    if: [letter carried-by $x]
    avoid: hale thinks letter carried-by $x
    weight: 9
    text: keep the courier out of gaol

actions:
  - id: ask-wren
    who: [you]
    do: [{question: {of: wren, about: boat}}]
    text: $me asks Wren about the boat.
  - id: stand-drink
    who: [you]
    once: true
    do: [{relate: {character: osk, toward: you, by: {trust: 0.7}}}]
    text: $me buys Osk a brandy.
  - id: row
    who: [you]
    if: [boat moored-at $place]
    requires: [boat moored-at $place]
    text: $me looks for the boat at the $place.
