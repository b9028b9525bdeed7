# A story that uses every key by which characters reason, choose and talk.
# The fixtures of saved worlds are made from it too.
name: The Vestry
timescale: night
seed: 5
start: 2031-05-01T21:00:00+02:00
hidden_phases: [caught]
default_trust: 0.8
weighing: evidence
whim: 0.1
casting: {thief: [edgar, jem]}
players: [vicar]

spaces: [vestry, lane]
characters:
  pike: {name: Constable Pike, space: vestry, traits: {zeal: 0.9}}
  martha: {space: vestry, traits: {honesty: 0.1}}
  edgar: {space: lane}
  jem: {space: lane}
  vicar: {space: vestry}
  guest: {type: user, space: vestry}
things:
  chalice: {carrier: $thief}
  boots: {space: vestry, notice: 1, shows: [$thief muddy]}
  note: {space: vestry, says: [jem muddy], credence: 0.6}
predicates:
  muddy: {object: none, label: is muddy, negative_label: is clean}
  loves: {}
  slept-in: {cardinality: one}
  stolen-by: {cardinality: one, firsthand: object}
  from: {object: value}
facts:
  - {id: theft, claim: chalice stolen-by $thief, visibility: secret, known_by: [martha, $thief]}
  - {claim: martha loves $thief, known_by: [martha], salience: 0}
forgetting: {curve: exponential, half_life: 20}

rules:
  - id: boots
    if: [$x muddy, {trait: zeal, above: 0.6}]
    unless: [{holds: $x slept-in lane, above: 0.9}]
    then: chalice stolen-by $x
    strength: 0.7
goals:
  - {id: shield, if: [$me loves $x], avoid: $anyone thinks chalice stolen-by $x, weight: 9}
actions:
  - id: accuse
    who: [pike, guest]
    if: [chalice stolen-by $x, {in: $place}]
    requires: [chalice stolen-by $x]
    do: [{set_phase: {phase: caught}}]
    otherwise: [{feel: {character: pike, v: -0.5}}]
    reasons: [{trait: zeal, weight: 2, text: it is his duty}]
    target: $x
    hopes: [not $x muddy]
    once: true
    text: $me accuses $x
  - {id: bow, who: [guest], if: [{with: $x}], cooldown: 1, text: $me bows to $x}
  - {id: gasp, who: [martha], upon: {event: accuse, target: $x}}
behaviours:
  - talk: {chance: 1}
arcs:
  - id: unmasked
    steps: [{learns: $x muddy, by: pike}, {event: accuse, target: $x, because: 1}]
    unless: [{event: confess}]
    within: 50
  - {id: contrite, steps: [{event: bow, by: $x}, {event: confess, by: $x}]}
triggers:
  - {id: pardon, condition: {type: arc, id: contrite}}
  - {id: ending, condition: {type: arc, id: unmasked}, target_phase: dawn}
patches:
  - {id: lamp, then: [{set_environment: {ambiance: lamplit}}]}
