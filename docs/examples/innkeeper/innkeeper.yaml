name: The Lantern
start: 2025-03-01T19:00:00+01:00
seconds_per_tick: 60
spaces: {inn: The Lantern, cellar: the cellar}
characters:
  player: {type: user, name: Traveller, space: inn}
  greta:
    name: Greta
    space: inn
    profile: {job: innkeeper, manner: "gruff, and answers in a sentence or two"}
  hob: {name: Hob}
things: {brandy: the smuggled brandy}
predicates:
  in: {cardinality: one, label: is in}
facts:
  - {claim: brandy in cellar, visibility: secret, known_by: [greta, hob]}
script:
  - at: 0
    memory_commit: {character: greta, type: episodic, content: A pedlar made off with my mare.}
