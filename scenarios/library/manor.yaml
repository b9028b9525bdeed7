# Sir Edmund Orrery was found dead over his port on the night that the sea took the causeway.
# Inspector Marsh came over on the last boat. She has twelve days until the road is mended and
# all six suspects may leave.
#
# She needs three clues that point the same way: who cut the foxglove, who carried up the port,
# and who had a reason. One witness has buried what she saw, one never tells a tale the same way
# twice, and one is being blackmailed. The murderer is helping with the inquiry.
#
#   evenfall run manor --db manor.db        (read this before the rest of the file)
#   evenfall ask manor.db why holder=marsh "claim=port carried-by pell"
#   evenfall test manor --sweep params.candour=0.3,0.6,0.9

name: Death at Orrery Manor
timescale: day
ticks: 12
seed: 7
seeds: 100
phase: inquiry
hidden_phases: [solved, wrong-man, unsolved]
default_trust: 0.6
hooks: manor.py          # the interviews, and the lies
params:
  candour: 0.75          # the chance that a witness speaks up when the inspector is in the room
  guile: 0.5             # the chance that the murderer works on someone

identity: {name: Orrery Manor, genre: country-house mystery}
environment: {weather: gales, location: a tidal island, ambiance: too polite}

spaces:
  hall: {name: the hall}
  library: {name: the library}
  kitchen: {name: the kitchen}
  glasshouse: {name: the glasshouse}
connections:
  - {from: hall, to: library}
  - {from: hall, to: kitchen}
  - {from: kitchen, to: glasshouse, accessibility: locked}

characters:
  marsh:
    name: Inspector Marsh
    space: hall
    forgetting: {curve: none}   # she keeps a notebook
  constance: {name: Lady Constance, space: library, baseline: {v: -0.3}, profile: {role: the widow}}
  felix: {name: Felix, space: hall, baseline: {a: 0.2}, profile: {role: the nephew and heir}}
  sayle: {name: Dr Sayle, space: library, profile: {role: the family's doctor}}
  pell: {name: Mr Pell, space: hall, baseline: {d: 0.5}, profile: {role: the family's solicitor}}
  budge: {name: Mrs Budge, space: kitchen, baseline: {v: 0.2}, profile: {role: the cook}}
  tilly: {name: Tilly, space: kitchen, baseline: {d: -0.4}, profile: {role: the housemaid}}
things:
  edmund: {name: Sir Edmund}
  foxglove: {name: the foxglove}
  port: {name: the port}
  accounts: {name: the accounts}
predicates:
  died-of: {object: value, cardinality: one}
  # Gossip that goes wrong puts one of the `alternatives` in place of the real name.
  cut-by: {cardinality: one, label: was cut by, alternatives: [felix, sayle]}
  carried-by: {cardinality: one, label: was carried up by, alternatives: [felix, constance]}
  forged-by: {cardinality: one, label: were forged by}
  in-debt: {object: none, label: is deep in debt}

facts:
  # A secret's circle does not gossip about it. Sayle is silent because he fears Constance did it.
  - {id: poison, claim: edmund died-of foxglove, visibility: secret, known_by: [sayle], pinned: true}
  - {id: means, claim: foxglove cut-by pell}
  - {id: opportunity, claim: port carried-by pell, known_by: [budge], salience: 0.9}
  - {id: motive, claim: accounts forged-by pell, visibility: secret, known_by: [constance], pinned: true}
  # True, and nothing to do with it.
  - {id: debts, claim: felix in-debt, known_by: [felix, budge], salience: 0.4}
holdings:
  - {holder: tilly, claim: means, attitude: remembers, salience: 1, accessibility: suppressed, acquired: {how: witnessed}}
  - {holder: pell, claim: means, attitude: knows, pinned: true, acquired: {how: witnessed}}
  - {holder: pell, claim: opportunity, attitude: knows, pinned: true, acquired: {how: witnessed}}
  - {holder: pell, claim: motive, attitude: knows, pinned: true, acquired: {how: witnessed}}
relationships:
  - {character: marsh, toward: pell, trust: 0.8}
  - {character: marsh, toward: sayle, trust: 0.9}
  - {character: marsh, toward: constance, trust: 0.9}
  - {character: marsh, toward: budge, trust: 0.8}
  - {character: marsh, toward: tilly, trust: 0.9}
  - {character: constance, toward: marsh, trust: 0.3}

forgetting: {curve: exponential, half_life: 40, forget_below: 0.2}
behaviours:
  - gossip: {chance: 0.4, mutate: 0.4, who: [budge, felix, sayle, constance]}
  - wander: {chance: 0.3, who: [constance, felix, sayle, pell]}

script:
  - at: 0
    commit:
      event:
        title: >-
          Sir Edmund is dead in his chair, a glass of port at his elbow and the estate's books
          open on his knee. “His heart,” says the doctor, a little too quickly.
        participants: [marsh, constance, felix, sayle, pell, budge, tilly]
  # The memory names the buried claim, so it is in no prompt of hers until that comes back.
  - at: 0
    memory_commit:
      id: lightning
      character: tilly
      type: episodic
      content: Lightning on wet glass, and a gentleman among the foxgloves with my scissors.
      salience: 1
      claims: [means]
  - at: 1
    tell: {speaker: sayle, to: marsh, claim: edmund died-of a weak heart, lie: true, confidence: 0.6}
  - at: 1
    commit:
      event:
        title: >-
          Mr Pell reads the will. Everything goes to Felix, who laughs, and then asks how soon.
        participants: [pell, felix, constance, marsh]

triggers:
  - id: it-was-murder
    condition: {type: holds, holder: marsh, claim: poison}
    one_shot: true
    then:
      - commit:
          event:
            title: >-
              Foxglove, in December. The inspector has the glasshouse unlocked. Somebody will have
              to water it, and Tilly would give a year's wages for it to be somebody else.
            participants: [marsh, tilly]
      - update: {character: tilly, access: [locked]}

  # A place brings a buried memory back.
  - id: among-the-foxgloves
    condition: {type: in_space, entity: tilly, space: glasshouse}
    one_shot: true
    then:
      - commit:
          event:
            title: >-
              Wet earth, rain on the panes, six cut stalks. Tilly drops the can. She stood just
              here on the night of the storm, and the lightning showed her his face.
            participants: [tilly]
            space: glasshouse
      - adjust: {holder: tilly, claim: means, accessibility: available}
      - feel: {character: tilly, v: -0.7, a: 0.9}

  - id: a-solicitor-with-a-reason
    condition: {type: holds, holder: marsh, claim: motive}
    one_shot: true
    then:
      - relate: {character: marsh, toward: pell, trust: 0.1}
      - feel: {character: pell, a: 0.6, d: -0.2}

  # The three endings.
  - id: three-clues
    condition: &against-pell
      type: all
      conditions:
        - {type: holds, holder: marsh, claim: means}
        - {type: holds, holder: marsh, claim: opportunity}
        - {type: holds, holder: marsh, claim: motive}
    target_phase: solved
    one_shot: true
    then:
      - emit: {type: accusation, source_entity: marsh, target_entity: pell}
      - commit:
          event:
            title: >-
              “You robbed him for nine years, Mr Pell, and that night he sent for the books. So you
              cut the foxglove, and you were kind enough to save Mrs Budge the stairs.” Mr Pell
              caps his pen, and says that he will be wanting a solicitor.
            participants: [marsh, constance, felix, sayle, pell, budge, tilly]

  - id: three-wrong-clues
    condition:
      type: all
      conditions:
        - &road-is-mended {type: time_elapsed, seconds: 1036800}   # twelve days
        - &against-felix
          type: all
          conditions:
            - {type: holds, holder: marsh, claim: foxglove cut-by felix}
            - {type: holds, holder: marsh, claim: port carried-by felix}
            - {type: holds, holder: marsh, claim: debts}
    target_phase: wrong-man
    one_shot: true
    then:
      - emit: {type: accusation, source_entity: marsh, target_entity: felix}
      - commit:
          event:
            title: >-
              The foxglove, the port and the debts: it all fits. Felix crosses the causeway in
              handcuffs. Mr Pell undertakes to look after the estate.
            participants: [marsh, felix, pell]

  - id: out-of-time
    condition:
      type: all
      conditions:
        - *road-is-mended
        - {type: not, condition: *against-felix}
        - {type: not, condition: *against-pell}
    target_phase: unsolved
    one_shot: true
    then:
      - commit:
          event:
            title: >-
              The road is mended. The inspector has a notebook full of talk and nothing for a jury.
              Mr Pell offers her a lift to the station.
            participants: [marsh, pell]

expect:
  - name: The inspector names the murderer in most runs, but not in all
    status: {}
    is: {phase: solved}
    rate: {min: 0.5, max: 0.95}

  - name: She seldom takes away the wrong man
    status: {}
    is: {phase: wrong-man}
    rate: {max: 0.2}

  - name: Nobody solves it in the first four days
    when: always
    during: [0, 4]
    status: {}
    is: {phase: inquiry}

  - name: By the twelfth day there has been exactly one ending
    when: 12
    events: {type: phase}
    is: {items: {length: 1}}

  - name: At first Tilly cannot reach what she saw
    when: always
    during: [0, 2]
    recall: {character: tilly, query: lightning}
    is: {items: []}

  - name: The glasshouse usually gives it back to her
    when: ever
    recall: {character: tilly, query: lightning}
    is: {items: [{id: lightning}]}
    rate: {min: 0.6}

  - name: The inspector often falls for a lie about Felix, for a while
    when: ever
    why: {holder: marsh, claim: foxglove cut-by felix}
    is: {verdict: holds, chain: {contains: {speaker: pell, lie: true}}}
    rate: {min: 0.25}

  - name: Gossip sometimes puts the port in the widow's hands
    when: ever
    who_holds: {claim: port carried-by constance}
    is: {count: {min: 1}}
    rate: {min: 0.1}
