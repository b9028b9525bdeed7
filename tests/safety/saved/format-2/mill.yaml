# A story that uses every key of a scenario. The fixtures of saved worlds are made from it.
name: The Old Mill
timescale: day
ticks: 8
seed: 3
seeds: 2
start: 2031-05-01T06:00:00Z
seconds_per_tick: 3600
phase: quiet
default_trust: 0.8
emotion_retention: 0.7
vocabulary: strict
hook_timeout: 60
on_turn_error: fail
params: {nerve: 0.4, motto: "no"}
identity: {name: Weirside, genre: mystery}
culture: {core_values: [thrift]}
environment: {weather: drizzle, location: a river valley, ambiance: damp}

spaces:
  mill: {name: The Mill, profile: {floors: 3}}
  yard: {name: The Yard}
  loft: {name: The Loft, capacity: 1}
  dream: {type: abstract}
connections:
  - {from: mill, to: yard, distance: 10}
  - {from: yard, to: loft, traversal_time: 7200, accessibility: locked, bidirectional: false}
characters:
  zoé:
    name: Zoé Müller
    space: mill
    baseline: {v: 0.2}
    profile: {job: miller}
    access: [locked]
  bram:
    name: Bram
    space: mill
    forgetting: {curve: power, scale: 2, exponent: 0.8, forget_below: 0.3, decimals: 3}
  hand: {type: secondary, space: yard, count: 2}
  guest: {type: user, space: yard}
  guild: {type: group, members: [zoé, bram]}
things: [key, sack, wheel]
predicates:
  in: {cardinality: one, label: is in, alternatives: [mill, yard]}
  marked: {object: value, cardinality: one}
  turns: {object: none}
facts:
  - {id: hiding, claim: key in loft, visibility: secret, known_by: [zoé], salience: 0.9}
  - {claim: wheel turns, visibility: public}
  - {id: flood, content: "The river rose, once.", visibility: rumor, known_by: [hand-1]}
  - sack in yard
holdings:
  - {holder: bram, claim: sack marked 0451, confidence: 0.6, id: mark}
  - {holder: zoé, claim: bram thinks key in mill, pinned: true}
relationships:
  - {character: bram, toward: zoé, type: friend, trust: 0.9}

forgetting: {curve: exponential, half_life: 6, forget_below: 0.1}
memory_forgetting: {curve: ebbinghaus, every: 2}
behaviours:
  - gossip: {chance: 0.9, mutate: 0.3}
  - wander: {chance: 0.3, who: [hand-2]}
  - routine: {stops: [yard, mill], who: [hand-1]}
triggers:
  - id: word-is-out
    condition: {type: holds, holder: bram, claim: hiding}
    target_phase: search
    one_shot: true
    then:
      - feel: {character: zoé, v: -0.5}

script:
  - at: 1
    memory_commit:
      character: zoé
      type: episodic
      content: I hid the key before dawn.
      claims: [hiding]
  - at: 2
    tell: {speaker: zoé, to: bram, claim: hiding}
  - at: 3
    move: {character: zoé, to: loft}
  - at: 4
    tell: {speaker: guest, to: bram, claim: hiding}

expect:
  - name: Bram learns nothing early
    when: never
    during: [0, 1]
    holds: {holder: bram, claim: hiding}
  - name: The search begins
    status: {}
    is: {phase: search}
