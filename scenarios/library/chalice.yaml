# The silver chalice went from St Osyth's in the night. Constable Pike has until the magistrate's
# gig arrives to find out who took it.
#
# Each seed draws a thief, and an innocent who was also out late and will do to take the blame.
# Nobody's lies are written here. The thief and the wives know how people reason, and work out
# for themselves what to say and what to keep back.
#
#   evenfall run chalice --db chalice.db
#   evenfall ask chalice.db arcs
#   evenfall test chalice --sweep casting.culprit=edgar,jem,vera
#   evenfall test chalice --sweep characters.pike.traits.wits=0.2,0.5,0.8

name: The Chalice of St Osyth's
timescale: hour
seconds_per_tick: 3600
ticks: 20
seed: 1
seeds: 200
phase: inquiry
weighing: evidence
default_trust: 0.7

identity: {name: Nether Osyth, genre: village mystery}

casting:
  culprit: [edgar, jem, vera]
  scapegoat: [edgar, jem, vera]      # roles never share a value
  sleeper: [edgar, jem, vera]

spaces:
  green: {name: the green}
  church: {name: the church}
  mill: {name: the mill}
  forge: {name: the forge}
  inn: {name: the inn}
connections:
  - {from: green, to: church}
  - {from: green, to: mill}
  - {from: green, to: forge}
  - {from: green, to: inn}

characters:
  pike: {name: Constable Pike, space: green, traits: {wits: 0.7}}
  edgar: {name: Edgar, space: mill, traits: {honesty: 0.25}, profile: {role: the miller}}
  martha: {name: Martha, space: mill, traits: {honesty: 0.25}, profile: {role: his wife}}
  jem: {name: Jem, space: forge, traits: {honesty: 0.25}, profile: {role: the smith}}
  bess: {name: Bess, space: forge, traits: {honesty: 1}, profile: {role: "his wife, who cannot tell a lie"}}
  vera: {name: Vera, space: inn, traits: {honesty: 0.25}, profile: {role: the landlady}}
  nan: {name: Old Nan, space: church, profile: {role: a poor sleeper with a good window}}
  wick: {name: Wick, space: inn, profile: {role: the potboy}}
  vicar: {name: the vicar, space: church}

things:
  chalice: {name: the chalice}
  boots:
    name: a pair of muddy boots
    carrier: $culprit
    notice: 0.08
    shows: [$carrier muddy]
  glove:                             # nobody notices it: it has to be searched for
    name: the glove
    space: church
    shows: [glove found-at $place]
    says: [glove belongs-to $culprit]
    credence: 0.6
  cloth:                             # off stage, until the thief plants it
    name: the chalice's velvet bag
    notice: 0.5
    shows: [cloth found-with $scapegoat]
predicates:
  stolen-by: {cardinality: one, firsthand: object, label: was stolen by}
  out-late: {object: none, firsthand: subject, label: was out after midnight}
  in-bed: {object: none, firsthand: subject, label: was in bed all night}
  muddy: {object: none, firsthand: subject, label: has boots caked with churchyard clay}
  found-at: {cardinality: one, label: has turned up at}
  found-with: {cardinality: one, label: has turned up under the roof of}
  belongs-to: {cardinality: one, label: belongs to}
  lives-at: {cardinality: one, label: lives at}
  wife-of: {cardinality: one, label: is the wife of}

facts:
  - {claim: chalice stolen-by $culprit, known_by: [$culprit]}
  - {claim: $culprit out-late, known_by: [$culprit, nan], salience: 0.7}
  - {claim: $scapegoat out-late, known_by: [$scapegoat, wick], salience: 0.7}
  - {claim: $culprit muddy, known_by: [$culprit]}
  - {claim: $sleeper in-bed}
  - {claim: edgar lives-at mill, visibility: public}
  - {claim: jem lives-at forge, visibility: public}
  - {claim: vera lives-at inn, visibility: public}
  - {claim: martha wife-of edgar, visibility: public}
  - {claim: bess wife-of jem, visibility: public}
relationships:
  - {character: pike, toward: martha, trust: 0.8}
  - {character: pike, toward: vicar, trust: 0.9}

# The whole village reasons alike, which is how a liar knows what will work.
rules:
  - id: up-to-no-good
    if: [$x out-late]
    unless: [{holds: $x in-bed, above: 0.75}]     # a suspect's own word is not enough
    then: chalice stolen-by $x
    strength: 0.45
    attitude: suspects
  - id: churchyard-clay
    if: [$x muddy]
    then: chalice stolen-by $x
    strength: 0.5
    attitude: suspects
  - id: dropped-at-the-scene
    if: [$clue found-at church, $clue belongs-to $x]
    then: chalice stolen-by $x
    strength: 0.7
    attitude: suspects
  - id: found-on-the-premises
    if: [cloth found-with $x]
    then: chalice stolen-by $x
    strength: 0.3
    attitude: suspects

goals:
  - id: get-away-with-it
    if: [chalice stolen-by $me]
    avoid: $anyone thinks chalice stolen-by $me
    weight: 9
    text: Let nobody suspect me
  - id: shift-the-blame
    who: [$culprit]
    want: pike thinks chalice stolen-by $scapegoat
    indirect: true                   # to name a name would look too eager
    weight: 6
    text: Let the constable settle on $scapegoat
  - id: keep-out-of-it
    who: [$scapegoat]
    avoid: $anyone thinks chalice stolen-by $me
    weight: 2                        # enough to keep quiet for, and too little to lie for
    text: Say nothing that could be taken the wrong way
  - id: stand-by-him
    if: [$me wife-of $husband]
    avoid: $anyone thinks chalice stolen-by $husband
    weight: 9
    text: Keep $husband out of gaol, whatever he has done
  - id: solve-it
    who: [pike]
    text: Have the thief under lock and key before the magistrate comes

behaviours:
  - talk: {chance: 0.5, who: [$culprit]}
  - talk: {chance: 0.2, who: [$scapegoat, $sleeper, martha, bess, nan, wick, vicar]}
  - wander: {chance: 0.2, who: [edgar, jem, vera, nan, wick, vicar]}
  - routine:
      who: [pike]
      stops: [green, church, church, inn, inn, green, mill, mill, forge, forge]

actions:
  # The constable.
  - id: interview
    who: [pike]
    if: [{with: $witness}]
    once: true
    target: $witness
    weight: 2
    text: Pike asks $witness who was about last night.
    do: [{question: {of: $witness, about: $anyone out-late}}]
  - id: ask-the-wife
    who: [pike]
    if: [{with: $wife}, $wife wife-of $husband, $husband out-late]
    once: true
    target: $wife
    weight: 4
    text: Pike asks $wife whether $husband left his bed last night.
    do: [{question: {of: $wife, about: $husband in-bed}}]
  - id: search
    who: [pike]
    if: [{in: church}, {chance: 0.3}]
    once: true
    weight: -1
    reasons: [{trait: wits, weight: 4, text: a thief in the dark drops things}]
    text: Pike goes through the vestry on his knees, and finds a glove that he thinks he has seen before.
    do: [{examine: {thing: glove}}]
  - id: impound
    who: [pike]
    upon: {notices: cloth}
    text: Pike hooks the velvet bag out with his pencil, and takes charge of it.
    do: [{move: {character: cloth, to: null}}]
  - id: inspect-boots
    who: [pike]
    if: [{with: $suspect}, {heard: $suspect out-late}, {trait: wits, above: 0.6}, {chance: 0.4}]
    unless: [{holds: $suspect muddy, how: witnessed}]
    once: true
    target: $suspect
    weight: 3
    text: Pike asks to see the soles of $suspect's boots.
    requires: [$suspect muddy]
    do: [{witness: {claims: [$suspect muddy], witnesses: [$me]}}]
    otherwise: [{witness: {claims: [not $suspect muddy], witnesses: [$me]}}]
  - id: catch-out
    who: [pike]
    if: [{heard: $said, from: $liar}, {holds: not $said, how: witnessed}]
    once: true
    per: [$liar]
    private: true
    weight: 5
    text: Pike has seen for himself that $liar told him wrong, and strikes out a page of his notebook.
    do: [{relate: {toward: $liar, trust: 0.1}}]
  - id: arrest
    who: [pike]
    if: [{tick: {min: 20}}, {holds: chalice stolen-by $suspect, above: 0.3}]
    once: true
    per: []
    target: $suspect
    weight: 10
    reasons:
      - {if: [$suspect out-late], weight: 1, text: $suspect was out that night}
      - {if: [$suspect muddy], weight: 1, text: there is the clay}
      - {if: [glove belongs-to $suspect], weight: 1, text: there is the glove}
      - {if: [cloth found-with $suspect], weight: 1, text: there is the bag}
    text: The magistrate's gig is on the hill. Pike shuts his notebook, and arrests $suspect.

  # The frame-up.
  - id: pay-a-call
    who: [$culprit]
    if: [$scapegoat lives-at $home, {chance: 0.4}]
    unless: [{in: $home}, cloth found-with $scapegoat]
    cooldown: 4
    text: $me thinks of an errand at $home.
    do: [{move: {to: $home}}]
  - id: plant
    who: [$culprit]
    if: [$scapegoat lives-at $home, {in: $home}]
    unless: [{with: pike}]
    once: true
    private: true
    hopes: [pike thinks cloth found-with $scapegoat]
    text: When nobody is looking, $me tucks the chalice's velvet bag behind the door of $home.
    do:
      - move: {character: cloth, to: $home}
      - witness: {claims: [cloth found-with $scapegoat], witnesses: [$me], salience: 0}
  - id: panic
    who: [$scapegoat]
    if: [{sees: cloth}, {chance: 0.25}]
    unless: [{with: $anybody}]
    private: true
    text: $me knows how that bag would look, and puts it on the fire.
    do: [{move: {character: cloth, to: null}}]

# A wife knows whether her husband came to bed. What has no salience never comes up in small talk.
script:
  - at: 0
    if: {type: fact, claim: edgar in-bed}
    witness: {claims: [edgar in-bed, not edgar out-late], witnesses: [martha], salience: 0, canon: false}
  - at: 0
    if: {type: fact, claim: jem in-bed}
    witness: {claims: [jem in-bed, not jem out-late], witnesses: [bess], salience: 0, canon: false}
  - at: 0
    if: {type: fact, claim: edgar out-late}
    witness: {claims: [edgar out-late], witnesses: [martha]}
  - at: 0
    if: {type: fact, claim: jem out-late}
    witness: {claims: [jem out-late], witnesses: [bess]}

triggers:
  - id: the-right-one
    condition: {type: arc, id: caught}
    target_phase: solved
    one_shot: true
  - id: the-wrong-one
    condition:
      type: all
      conditions:
        - {type: event_count, event_type: arrest, threshold: 1}
        - {type: not, condition: {type: arc, id: caught}}
    target_phase: miscarriage
    one_shot: true
  - id: nobody
    condition:
      type: all
      conditions:
        - {type: tick, min: 20}
        - {type: not, condition: {type: event_count, event_type: arrest, threshold: 1}}
    target_phase: unsolved
    one_shot: true

arcs:
  - id: caught
    steps: [{event: arrest, target: $culprit}]
    text: $culprit took the chalice, and was arrested for it.
  - id: framed
    steps:
      - {event: plant, by: $thief}
      - {event: arrest, target: $innocent, because: 1}
    text: $thief planted the bag, and $innocent was arrested for it.
  - id: false-alibi
    steps:
      - {event: ask-the-wife, target: $wife}
      - {tell: $husband in-bed, by: $wife, to: pike, lie: true}
    text: $wife swore to an alibi for $husband.

expect:
  - name: Pike arrests the thief in most runs, but not in all
    status: {}
    is: {phase: solved}
    rate: {min: 0.5, max: 0.9}

  - name: Sometimes the frame-up works
    arcs: {id: framed}
    is: {items: [{roles: {thief: $culprit, innocent: $scapegoat}}]}
    rate: {min: 0.05, max: 0.4}

  - name: Martha often lies for her husband
    arcs: {id: false-alibi}
    is: {items: {contains: {roles: {wife: martha}}}}
    rate: {min: 0.2}

  - name: Bess never does
    when: never
    during: [20, 20]
    arcs: {id: false-alibi}
    is: {items: {contains: {roles: {wife: bess}}}}

  - name: The thief never confesses to the constable
    when: never
    during: [20, 20]
    why: {holder: pike, claim: chalice stolen-by $culprit}
    is: {grounds: {contains: {speaker: $culprit, claim: chalice stolen-by $culprit}}}
