name: Muddy Boots
timescale: day
ticks: 5
weighing: evidence
default_trust: 0.7
characters:
  pike: {name: Pike, traits: {wits: 0.8}}
  edgar: {name: Edgar}
  jem: {name: Jem}
  ann: {name: Ann}
  bea: {name: Bea}
things: {chalice: {name: the chalice}, mill: {name: the mill}}
predicates:
  muddy: {object: none, label: has muddy boots}
  out-late: {object: none, label: was out late}
  suspect: {object: none, label: is a suspect}
  slept-at: {cardinality: one, label: slept at}
  stolen-by: {cardinality: one, firsthand: object, label: was stolen by}
facts:
  - {claim: chalice stolen-by edgar, known_by: [edgar]}
  - {claim: edgar out-late, known_by: [ann, bea]}
  - {claim: jem slept-at mill, known_by: [ann]}
rules:
  - {id: boots, who: [pike], if: [$x muddy, $x out-late], then: $x suspect}
  - id: no-alibi
    if: [$x suspect, {trait: wits, above: 0.6}]
    unless: [$x slept-at mill]
    then: chalice stolen-by $x
    strength: 0.8
    attitude: suspects
script:
  - {at: 1, witness: {claims: [jem muddy, edgar muddy], witnesses: [pike]}}
  - {at: 2, tell: {speaker: edgar, to: pike, claim: jem out-late, lie: true}}
  - {at: 2, tell: {speaker: pike, to: bea, claim: chalice stolen-by jem}}
  - {at: 3, tell: {speaker: ann, to: pike, claim: edgar out-late}}
  - {at: 4, tell: {speaker: bea, to: pike, claim: edgar out-late}}
  - {at: 5, relate: {character: pike, toward: edgar, trust: 0}}
expect:
  - {holds: {holder: pike, claim: chalice stolen-by edgar}, is: {holds: true}}
  - why: {holder: bea, claim: chalice stolen-by jem}
    is: {chain: {contains: {rule: no-alibi, premises: [{claim: jem suspect}]}}}
  - why: {holder: pike, claim: edgar out-late}
    is: {grounds: [{origin: ann}, {origin: bea}]}
