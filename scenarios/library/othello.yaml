# One day in the citadel on Cyprus. Othello has just dismissed his lieutenant, Cassio, and Iago
# means to ruin them both before the night is out.
#
# Iago has a goal and no script. He knows how Othello reasons, so he works out for himself which
# lies to tell. But talk alone will not do it. He needs the handkerchief, and for that he needs
# Emilia, who is also the one person who can undo him.
#
#   evenfall run othello --db othello.db
#   evenfall ask othello.db arcs
#   evenfall ask othello.db events type=kill      (then: why_action event=ITS_ID)
#   evenfall test othello --sweep characters.emilia.traits.courage=0.1,0.5,0.9

name: Othello
timescale: hour
seconds_per_tick: 3600
ticks: 24
seed: 1
seeds: 200
phase: day
weighing: evidence       # small doubts add up, and a liar who is caught loses all that he said
default_trust: 0.8

identity: {name: The citadel on Cyprus, genre: tragedy}

spaces:
  hall: {name: the hall}
  garden: {name: the garden}
  guardroom: {name: the guardroom}
  bedchamber: {name: the bedchamber}   # it has no connection, so nobody wanders in or out
connections:
  - {from: hall, to: garden}
  - {from: hall, to: guardroom}
  - {from: garden, to: guardroom}

characters:
  othello: {name: Othello, space: hall, profile: {role: the general}}
  desdemona: {name: Desdemona, space: garden, traits: {honesty: 1}, profile: {role: his wife}}
  cassio: {name: Cassio, space: garden, traits: {honesty: 1}, profile: {role: his lieutenant until last night}}
  iago: {name: Iago, space: hall, traits: {honesty: 0.1}, profile: {role: his ensign}}
  emilia:
    name: Emilia
    space: guardroom
    traits: {honesty: 0.8, courage: 0.5}
    profile: {role: Iago's wife and Desdemona's maid}
things:
  handkerchief:
    name: the handkerchief
    carrier: desdemona
    shows: [handkerchief held-by $carrier]     # to whoever examines it
predicates:
  # Nobody can be talked into or out of what is `firsthand` to them.
  loves: {firsthand: both, label: is the lover of}
  meets: {firsthand: both, label: has secret meetings with}
  dreams-of: {label: talks in his sleep of}
  pleads-for: {label: pleads for}
  held-by: {cardinality: one, firsthand: object, label: is in the hands of}
  handed-to: {label: was handed to}
  plotting: {object: none, firsthand: subject, label: is behind it all}

holdings:
  - {holder: othello, claim: handkerchief held-by desdemona}
relationships:
  - {character: othello, toward: iago, type: ensign, trust: 0.9}
  - {character: othello, toward: desdemona, type: wife, trust: 0.9}
  - {character: emilia, toward: iago, type: husband, strength: 0.6}
  - {character: emilia, toward: desdemona, type: mistress, strength: 0.8}

rules:
  # How Othello reasons. Iago's goal passes down these, and their premises become his lies.
  - id: why-in-secret
    who: [othello]
    if: [desdemona meets $man]
    then: desdemona loves $man
    strength: 0.35
    attitude: suspects
  - id: sleepers-do-not-lie
    who: [othello]
    if: [$man dreams-of desdemona]
    then: desdemona loves $man
    strength: 0.3
    attitude: suspects
  - id: too-warm-an-advocate     # her kindness counts against her only once he has been primed
    who: [othello]
    if: [desdemona pleads-for $man, desdemona meets $man]
    then: desdemona loves $man
    strength: 0.2
    attitude: suspects
  - id: my-first-gift
    who: [othello]
    if: [handkerchief held-by $man, desdemona meets $man]
    unless: [handkerchief handed-to iago]
    then: desdemona loves $man
    strength: 0.85

  # How Emilia sees through it.
  - id: so-that-is-why-he-wanted-it
    who: [emilia]
    if: [handkerchief handed-to $man, othello thinks desdemona loves cassio]
    then: $man plotting

goals:
  - id: revenge
    who: [iago]
    want: othello thinks desdemona loves cassio
    indirect: true               # he never says it outright
    weight: 9
    text: Let Othello conclude for himself that Desdemona is false
  - id: discretion
    who: [iago]
    avoid: $anyone thinks $anything
    weight: 0.8
    text: Say nothing without a purpose
  - id: caution
    who: [iago]
    if: [{one_of: [handkerchief], as: $token}]
    unless: [$token held-by cassio]
    avoid: othello thinks $token held-by cassio
    weight: 10
    text: Tell no lie that one glance would disprove
  - id: patience
    who: [iago]
    avoid: othello thinks desdemona pleads-for cassio
    weight: 3
    text: Leave Desdemona to do her own pleading
  - id: protect
    who: [emilia]
    if: [othello thinks desdemona loves cassio]
    avoid: othello thinks desdemona loves cassio
    weight: 4
    text: Clear Desdemona's name

behaviours:
  - talk: {chance: 0.6, who: [iago]}
  - wander: {chance: 0.45}

actions:
  # Cassio's suit.
  - id: petition
    who: [cassio]
    if: [{with: desdemona}, {phase: day}]
    once: true
    target: desdemona
    text: Cassio begs Desdemona to help him win back his place.
    do: [{witness: {claims: [desdemona pleads-for cassio], witnesses: [desdemona]}}]
  - id: plead
    who: [desdemona]
    if: [$me pleads-for $man, {with: othello}, {phase: day}]
    unless: [othello thinks $me loves $man]
    once: true
    target: othello
    text: Desdemona asks Othello to forgive $man, and will not let the subject drop.
    do: [{witness: {claims: [$me pleads-for $man], witnesses: [othello]}}]

  # The handkerchief.
  - id: drop
    who: [desdemona]
    if: [{carries: handkerchief}, {with: emilia}, {in: $here}, {phase: day}, {chance: 0.6}]
    once: true
    per: []
    private: true
    text: The handkerchief slips from Desdemona's sleeve in $here, and only Emilia sees it fall.
    do:
      - move: {character: handkerchief, to: $here}
      - examine: {character: emilia, thing: handkerchief}
  - id: find
    who: [emilia]
    upon: {notices: handkerchief}
    if: [{sees: handkerchief}]
    once: true
    private: true
    text: Emilia picks up the handkerchief. Her husband has been asking for it for weeks.
    do: [{carry: {thing: handkerchief}}]
  - id: give-back
    who: [emilia]
    if: [{carries: handkerchief}, {with: desdemona}, {chance: 0.08}]
    target: desdemona
    text: Emilia thinks better of it, and gives Desdemona her handkerchief back.
    reasons: [{relationship: desdemona, weight: 2, text: she loves her mistress}]
    do:
      - carry: {character: desdemona, thing: handkerchief}
      - witness: {claims: [handkerchief held-by desdemona], witnesses: [$me]}
  - id: hand-over
    who: [emilia]
    if: [{carries: handkerchief}, {with: iago}, {phase: day}]
    unless: [othello thinks desdemona loves cassio]
    target: iago
    private: true
    text: Emilia slips Iago the handkerchief. He will not say what it is for.
    reasons: [{relationship: iago, weight: 2, text: she wants to please her husband}]
    do:
      - carry: {character: iago, thing: handkerchief}
      - witness: {claims: [handkerchief handed-to iago], witnesses: [$me, iago]}
  - id: plant
    who: [iago]
    if: [{carries: handkerchief}, {with: cassio}, {phase: day}]
    unless: [{with: othello}]
    private: true
    text: Iago leaves the handkerchief on Cassio's cloak. Cassio admires the stitching, and keeps it.
    do:
      - carry: {character: cassio, thing: handkerchief}
      - witness: {claims: [handkerchief held-by cassio], witnesses: [$me]}
  - id: mop-brow
    who: [cassio]
    if: [{carries: handkerchief}, {with: othello}, {phase: day}]
    once: true
    text: Cassio mops his brow with his new handkerchief, three paces from Othello.
    do: [{examine: {character: othello, thing: handkerchief}}]
  - id: demand
    who: [othello]
    if: [{heard: handkerchief held-by cassio, from: iago}, {with: desdemona}, {phase: day}]
    unless: [not handkerchief held-by desdemona]
    once: true
    target: desdemona
    weight: 3
    text: Othello asks Desdemona for the handkerchief, and she cannot find it.
    do: [{witness: {claims: [not handkerchief held-by desdemona], witnesses: [$me, desdemona]}}]

  # Jealousy.
  - id: accuse
    who: [othello]
    if: [{holds: desdemona loves $man, above: 0.7}, {with: desdemona}, {in: $here}]
    unless: [{with: $man}]
    once: true
    per: []
    target: desdemona
    weight: 2
    text: Othello rounds on Desdemona in $here, and calls her $man's mistress.
    do:
      - relate: {toward: desdemona, trust: 0.2}
      - feel: {v: -0.9, a: 0.9}
      - tell: {to: desdemona, claim: desdemona loves $man}
      - witness: {claims: [othello thinks desdemona loves $man], space: $here}
  - id: protest
    who: [desdemona]
    upon: {heard: $me loves $man, from: othello}
    target: othello
    text: Desdemona swears that $man is nothing to her but a friend.
    do: [{tell: {to: othello, claim: not $me loves $man}}]
  - id: confide
    who: [desdemona]
    if: [othello thinks $me loves $man, {with: emilia}, {phase: day}]
    unless: [{with: othello}]
    once: true
    target: emilia
    text: Desdemona weeps, and asks Emilia what she can have done.
    do: [{tell: {to: emilia, claim: othello thinks $me loves $man}}]

  # The endings.
  - id: speak-out
    who: [emilia]
    if: [iago plotting, {with: othello}, {chance: 0.3}]
    unless: [{phase: tragedy}]
    once: true
    target: othello
    weight: -4.5                 # she is afraid of her husband
    reasons: [{trait: courage, weight: 4, text: she has had enough of being afraid}]
    text: Emilia tells Othello who had the handkerchief from her own hand.
    do:
      - tell: {to: othello, claim: handkerchief handed-to iago}
      - tell: {to: othello, claim: iago plotting}
  - id: go-up
    who: [othello]
    if: [{phase: night}, {holds: desdemona loves cassio, above: 0.7}]
    once: true
    text: Othello takes a candle, and climbs the stairs.
    do: [{move: {to: bedchamber, teleport: true}}]
  - id: kill
    who: [othello]
    if:
      - {holds: desdemona loves $man, above: 0.7}
      - {in: bedchamber}
      - {with: desdemona}
    target: desdemona
    weight: 0
    reasons:
      - {if: [handkerchief held-by $man], weight: 0.8, text: $man has his first gift to her}
      - {if: [desdemona meets $man], weight: 0.3, text: she meets $man in secret}
      - {if: [$man dreams-of desdemona], weight: 0.2, text: $man says her name in his sleep}
    text: Othello smothers Desdemona. Emilia hears the cry, and runs up.
    do:
      - retire: {character: desdemona}
      - move: {character: emilia, to: bedchamber, teleport: true}
      - witness: {claims: [othello thinks desdemona loves $man], witnesses: [emilia]}
      - set_phase: {phase: tragedy}
  - id: cry-murder
    who: [emilia]
    if: [{phase: tragedy}, {with: othello}, iago plotting]
    once: true
    target: othello
    text: Emilia tells Othello the truth about the handkerchief, an hour too late.
    do:
      - tell: {to: othello, claim: handkerchief handed-to iago}
      - tell: {to: othello, claim: iago plotting}
  - id: arrest
    who: [othello]
    upon: {learns: iago plotting}
    target: iago
    text: Othello sees it all at last. He calls the guard, and Iago is taken, and will not explain.
    do:
      - relate: {toward: iago, trust: 0}
      - relate: {toward: desdemona, trust: 1}
      - retire: {character: iago}

triggers:
  - id: nightfall
    condition: {type: all, conditions: [{type: tick, min: 20}, {type: phase, phase: day}]}
    target_phase: night
    one_shot: true
    then:
      - move: {character: desdemona, to: bedchamber, teleport: true}
  - id: in-time
    condition:
      type: all
      conditions:
        - {type: event_count, event_type: arrest, threshold: 1}
        - {type: not, condition: {type: phase, phase: tragedy}}
    target_phase: unmasked
    one_shot: true
  - id: dawn
    condition: {type: all, conditions: [{type: tick, min: 24}, {type: phase, phase: night}]}
    target_phase: reprieve
    one_shot: true
    then:
      - commit:
          event:
            title: Dawn, and a ship from Venice. Othello has his doubts but no proof, and Iago is out of time.
            participants: [othello, desdemona, iago]

arcs:
  - id: framed
    steps:
      - {tell: desdemona meets $man, by: iago, to: othello, lie: true}
      - {event: kill, by: othello, target: desdemona, because: 1}
    text: Iago invented secret meetings with $man, and Othello killed Desdemona for them.
  - id: undone
    steps:
      - {event: hand-over, by: emilia, target: $villain}
      - {event: speak-out, by: emilia}
      - {event: arrest, target: $villain, because: 2}
    text: Emilia gave $villain the handkerchief, and then gave him away.

expect:
  - name: It often ends in tragedy, but it need not
    status: {}
    is: {phase: tragedy}
    rate: {min: 0.4, max: 0.8}

  - name: The deed goes back to a lie of Iago's
    arcs: {id: framed}
    is: {items: [{roles: {man: cassio}}]}
    rate: {min: 0.4, max: 0.8}

  - name: Sometimes Emilia speaks in time
    status: {}
    is: {phase: unmasked}
    rate: {min: 0.05, max: 0.4}

  - name: Othello sees the handkerchief on Cassio with his own eyes
    when: ever
    why: {holder: othello, claim: handkerchief held-by cassio}
    is: {verdict: holds, grounds: {contains: {how: witnessed}}}
    rate: {min: 0.4}

  - name: Iago never says it outright
    when: never
    why: {holder: othello, claim: desdemona loves cassio}
    is: {grounds: {contains: {speaker: iago}}}
