name: The Planted Boots
timescale: day
ticks: 4
weighing: evidence
default_trust: 0.7
casting: {scapegoat: [jem, vera]}
spaces: {yard: {name: the yard}}
characters:
  pike: {name: Pike, space: yard}
  edgar: {name: Edgar, space: yard, traits: {honesty: 0.1}}
  jem: {name: Jem, space: yard}
  vera: {name: Vera, space: yard}
things:
  chalice: {name: the chalice}
  boots: {name: the boots, carrier: edgar, notice: 1, says: [$scapegoat muddy]}
predicates:
  muddy: {object: none, label: has muddy boots}
  out-late: {object: none, label: was out late}
  stolen-by: {cardinality: one, firsthand: object, label: was stolen by}
facts: [{claim: chalice stolen-by edgar, known_by: [edgar]}]
rules:
  - {id: boots, who: [pike], if: [$x muddy, $x out-late], then: chalice stolen-by $x}
goals:
  - id: frame
    who: [edgar]
    want: pike thinks chalice stolen-by $scapegoat
    indirect: true
actions:
  - id: plant
    who: [edgar]
    if: [{carries: boots}, {in: $here}]
    private: true
    do: [{move: {character: boots, to: $here}}]
    text: $me leaves the boots in $here.
  - id: interview
    who: [pike]
    if: [$y muddy, {with: $x}]
    once: true
    do: [{question: {of: $x, about: $y}}]
    text: $me takes $x aside.
  - id: search
    who: [pike]
    if: [chalice stolen-by $x, {with: $x}]
    once: true
    target: $x
    reasons: [{weight: 4, trait: zeal, text: he wants the case closed}]
    requires: [chalice stolen-by $x]
    do: [{carry: {thing: chalice}}]
    text: $me turns out $x's pockets.
arcs:
  - id: framed
    steps:
      - {tell: $x out-late, by: $liar, lie: true}
      - {event: search, target: $x, because: 1}
    text: $liar's lie has $x searched.
expect:
  - {arcs: {id: framed}, is: {items: [{roles: {liar: edgar, x: $scapegoat}}]}}
  - {holds: {holder: pike, claim: $scapegoat muddy}, is: {holds: true}}
